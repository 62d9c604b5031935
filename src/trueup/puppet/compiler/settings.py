"""The variables of the class `settings`: those of Puppet's settings that code has reason to read."""

from __future__ import annotations

import os

from trueup.model.values import Value
from trueup.puppet.environment import Environment
from trueup.puppet.options import CompileOptions

_CONFDIR = "/etc/puppetlabs/puppet"
_VARDIR = "/opt/puppetlabs/puppet/cache"
_CADIR = "/etc/puppetlabs/puppetserver/ca"
_FIXED: dict[str, Value] = {
    "confdir": _CONFDIR,
    "config": f"{_CONFDIR}/puppet.conf",
    "ssldir": f"{_CONFDIR}/ssl",
    "certdir": f"{_CONFDIR}/ssl/certs",
    "privatekeydir": f"{_CONFDIR}/ssl/private_keys",
    "localcacert": f"{_CONFDIR}/ssl/certs/ca.pem",
    "hostcrl": f"{_CONFDIR}/ssl/crl.pem",
    "hostcert": f"{_CONFDIR}/ssl/certs/puppet.pem",
    "hostprivkey": f"{_CONFDIR}/ssl/private_keys/puppet.pem",
    "hostpubkey": f"{_CONFDIR}/ssl/public_keys/puppet.pem",
    "publickeydir": f"{_CONFDIR}/ssl/public_keys",
    "requestdir": f"{_CONFDIR}/ssl/certificate_requests",
    "cadir": _CADIR,
    "cakey": f"{_CADIR}/ca_key.pem",
    "signeddir": f"{_CADIR}/signed",
    "ca_ttl": 5 * 365 * 86400,
    "trusted_oid_mapping_file": f"{_CONFDIR}/custom_trusted_oid_mapping.yaml",
    "cacert": f"{_CADIR}/ca_crt.pem",
    "cacrl": f"{_CADIR}/ca_crl.pem",
    "autosign": f"{_CONFDIR}/autosign.conf",
    "csr_attributes": f"{_CONFDIR}/csr_attributes.yaml",
    "fileserverconfig": f"{_CONFDIR}/fileserver.conf",
    "route_file": f"{_CONFDIR}/routes.yaml",
    "basemodulepath": "/etc/puppetlabs/code/modules:/opt/puppetlabs/puppet/modules",
    "default_manifest": "./manifests",
    "vardir": _VARDIR,
    "plugindest": f"{_VARDIR}/lib",
    "pluginfactdest": f"{_VARDIR}/facts.d",
    "yamldir": f"{_VARDIR}/yaml",
    "classfile": f"{_VARDIR}/state/classes.txt",
    "resourcefile": f"{_VARDIR}/state/resources.txt",
    "statefile": f"{_VARDIR}/state/state.yaml",
    "agent_disabled_lockfile": f"{_VARDIR}/state/agent_disabled.lock",
    "agent_catalog_run_lockfile": f"{_VARDIR}/state/agent_catalog_run.lock",
    "client_datadir": f"{_VARDIR}/client_data",
    "bucketdir": f"{_VARDIR}/bucket",
    "lastrunreport": f"{_VARDIR}/state/last_run_report.yaml",
    "lastrunfile": "/opt/puppetlabs/puppet/public/last_run_summary.yaml",
    "libdir": f"{_VARDIR}/lib",
    "statedir": f"{_VARDIR}/state",
    "reportdir": f"{_VARDIR}/reports",
    "clientbucketdir": f"{_VARDIR}/clientbucket",
    "logdir": "/var/log/puppetlabs/puppet",
    "rundir": "/var/run/puppetlabs",
    "user": "puppet",
    "group": "puppet",
    "server": "puppet",
    "ca_server": "puppet",
    "certname": "puppet",
    "serverport": 8140,
    "masterport": 8140,
    "ca_port": 8140,
    "runinterval": 1800,
    "report_server": "puppet",
    "report_port": 8140,
    "server_list": [],
    "dns_alt_names": "",
    "pluginsource": "puppet:///plugins",
    "pluginfactsource": "puppet:///pluginfacts",
    "environment_timeout": 0,
    "log_level": "notice",
    "keylength": 4096,
    "splay": False,
    "splaylimit": 1800,
    "report": True,
    "reports": "none",
    "node_terminus": "plain",
    "external_nodes": "none",
    "manage_internal_file_permissions": True,
    "show_diff": False,
    "static_catalogs": True,
    "use_cached_catalog": False,
    "use_srv_records": False,
    "usecacheonfailure": True,
    "noop": False,
    "tasks": False,
    "rich_data": True,
    "digest_algorithm": "sha256",
    "storeconfigs_backend": "puppetdb",
}


def settings_variables(environment: Environment, options: CompileOptions) -> dict[str, Value]:
    environments = os.path.dirname(environment.root or "/etc/puppetlabs/code/environments/production")
    settings = {
        **_FIXED,
        "environment": environment.name,
        "environmentpath": environments,
        "codedir": os.path.dirname(environments),
        "modulepath": ":".join(environment.modulepath),
        "manifest": environment.manifest,
        "config_version": environment.config_version,
        "hiera_config": options.hiera_config or f"{_CONFDIR}/hiera.yaml",
        "storeconfigs": options.storeconfigs,
        "strict": options.strict,
        "strict_variables": options.strict == "error",
    }
    return {**settings, "all_local": settings}
