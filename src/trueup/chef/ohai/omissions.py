"""Keys within attributes that Ohai usually has and trueup lacks. To read one is an error, and never nil."""

# By attribute, and then by the path to the hash that would hold them. `*` is any key or index.
OMITTED = {
    "chef_packages": {"chef": "chef_root", "ohai": "ohai_root"},
    "counters": {"network interfaces * tx": "queuelen"},
    "cpu": {
        "": "address_sizes byte_order cpu_opmodes hypervisor_vendor l1d_cache l1i_cache l2_cache l3_cache "
        "mhz_max mhz_min numa_node_cpus numa_nodes virtualization virtualization_type vulnerability"
    },
    "dmi": {
        "": "dmidecode_version oem_strings processor smbios_version structures",
        **dict.fromkeys(("base_board", "bios", "system"), "all_records"),
        "chassis": "all_records type",
    },
    "languages": {
        "c": "glibc",
        "c gcc": "configured_with description target thread_model",
        "erlang": "emulator nif_version options version",
        "java": "hotspot runtime",
        "php": "zend_engine_version zend_opcache_version",
        "ruby": "bin_dir gem_bin gems_dir host host_cpu host_os host_vendor platform release_date ruby_bin "
        "target target_cpu target_os target_vendor version",
    },
    "network": {
        "interfaces *": "arp auto_negotiation channel_params coalesce_params driver_info duplex link_speed "
        "offload_params pause_params port ring_params transceiver",
        "interfaces * addresses *": "tags",
        "interfaces * routes *": "proto scope src",
    },
}
