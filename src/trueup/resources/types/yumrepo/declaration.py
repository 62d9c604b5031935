"""What a `yumrepo` resource can say."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from trueup.resources.attributes import Namevar, Parameter, Property
from trueup.resources.kinds import (
    Matching,
    OneOf,
    Text,
)
from trueup.resources.types.ensurable import Ensurable

if TYPE_CHECKING:
    from trueup.resources.provider import Provider


_Absent = OneOf("absent")
_Switch = OneOf("0", "1", "absent", true="True", false="False", yes="Yes", no="No")
_URL = r"(file|https?|ftp):\S*"
_Url = Matching(_URL, "a file, http, https or ftp URL") | _Absent
_Urls = Matching(rf"{_URL}(\s+{_URL})*\s*", "file, http, https or ftp URLs") | _Absent
_Number = Matching(r"\d+", "a whole number") | _Absent


class Yumrepo(Ensurable):
    """A repository of dnf or yum. Each property is a setting of dnf.conf(5), which `absent` removes."""

    name = Namevar(Text, "The repository's id, which heads its section.")
    descr = Property(Text, "The setting `name`: a description for people.")
    mirrorlist = Property(_Url, "Where a list of mirrors is.")
    baseurl = Property(_Urls, "Where the repository is.")
    enabled = Property(_Switch, "Whether it is used.")
    gpgcheck = Property(_Switch, "Whether packages' signatures are checked.")
    payload_gpgcheck = Property(_Switch, "Whether the signatures of packages' contents are checked.")
    repo_gpgcheck = Property(_Switch, "Whether the metadata's signature is checked.")
    gpgkey = Property(_Urls, "Where the signing keys are.")
    mirrorlist_expire = Property(_Number, "Seconds for which the list of mirrors is kept.")
    include = Property(_Url, "A file with more settings.")
    exclude = Property(Text, "Patterns of packages to leave out.")
    gpgcakey = Property(_Url, "Where the key that signs the signing keys is.")
    includepkgs = Property(Text, "Patterns of the only packages to use.")
    enablegroups = Property(_Switch, "Whether its package groups are used.")
    module_hotfixes = Property(_Switch, "Whether its packages escape modules' filtering.")
    failovermethod = Property(OneOf("roundrobin", "priority", "absent"), "How a mirror is chosen.")
    keepalive = Property(_Switch, "Whether connections are reused.")
    retries = Property(_Number, "Attempts at each file; 0 is without end.")
    http_caching = Property(OneOf("packages", "all", "none", "absent"), "What proxies may cache.")
    timeout = Property(_Number, "Seconds to wait for a connection.")
    metadata_expire = Property(
        Matching(r"\d+[dhm]?|never", "a time such as 6h, or never") | _Absent, "How long metadata is kept."
    )
    protect = Property(_Switch, "Whether other repositories are kept from updating its packages.")
    priority = Property(Matching(r"-?\d+", "an integer") | _Absent, "The lowest number wins.")
    minrate = Property(_Number, "The slowest download, in bytes a second, that is not given up.")
    throttle = Property(
        Matching(r"\d+[kMG%]?", "a rate such as 1M or 50%") | _Absent, "The fastest download."
    )
    bandwidth = Property(
        Matching(r"\d+[kMG]?", "a rate such as 10M") | _Absent, "What `throttle` is a share of."
    )
    cost = Property(_Number, "Of equal packages, the one with the lowest cost is used.")
    proxy = Property(Text, "The proxy's URL. `_none_` turns the system's proxy off.")
    proxy_username = Property(Text, "The user name for the proxy.")
    proxy_password = Property(Text, "The password for the proxy.", secret=True)
    s3_enabled = Property(_Switch, "Whether it is reached through the S3 plugin.")
    sslcacert = Property(Text, "The authorities that vouch for the server.")
    sslverify = Property(_Switch, "Whether the server's certificate is checked.")
    sslclientcert = Property(Text, "The certificate to present.")
    sslclientkey = Property(Text, "That certificate's key.")
    metalink = Property(_Url, "Where a metalink for the metadata is.")
    skip_if_unavailable = Property(_Switch, "Whether it is passed over when it cannot be reached.")
    assumeyes = Property(_Switch, "Whether questions are answered with yes.")
    deltarpm_percentage = Property(_Number, "The largest delta to use, as a share of the package.")
    deltarpm_metadata_percentage = Property(_Number, "The most delta metadata to fetch, as such a share.")
    username = Property(Text, "The user name for the server.")
    password = Property(Text, "The password for the server.", secret=True)
    target = Parameter(Text, "The file, in the folder of repositories, that holds it. Defaults to NAME.repo.")
    provider = Parameter(Text, "inifile.")

    @classmethod
    def providers(cls) -> Sequence[type[Provider[Any]]]:
        from trueup.resources.types.yumrepo.inifile import RepoFiles

        return (RepoFiles,)
