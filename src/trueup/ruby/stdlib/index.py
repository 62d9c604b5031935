"""The libraries that we have. Their classes need no `require`, as in a process that has loaded them all."""

from __future__ import annotations

from functools import cache

from trueup.ruby.core.index import CORE_CLASSES
from trueup.ruby.kernel.index import KERNEL_CLASSES
from trueup.ruby.methods import Builtin

_NATIVE = """
    English base64 cgi cgi/escape cgi/util date digest digest/md5 digest/sha1 digest/sha2 enumerator erb etc
    json json/ext open3 openssl psych rational securerandom shellwords socket stringio strscan thread time
    timeout yaml zlib rubygems rubygems/requirement rubygems/version
"""
# Each file that is written in Ruby: the constants that it defines, and its other names for `require`.
_IN_RUBY = {
    "csv": ("CSV", ""),
    "delegate": ("Delegator SimpleDelegator", ""),
    "fileutils": ("FileUtils", ""),
    "find": ("Find", ""),
    "forwardable": ("Forwardable SingleForwardable", ""),
    "ipaddr": ("IPAddr", ""),
    "logger": ("Logger", ""),
    "monitor": ("Monitor MonitorMixin Mutex Thread", ""),
    "ostruct": ("OpenStruct", ""),
    "pathname": ("Pathname", ""),
    "pp": ("PP", ""),
    "rbconfig": ("RbConfig", ""),
    "resolv": ("Resolv", ""),
    "set": ("Set", ""),
    "singleton": ("Singleton", ""),
    "tempfile": ("Tempfile", "tmpdir"),
    "uri": ("URI", "uri/common uri/generic uri/http uri/https"),
}

NATIVE_FEATURES = frozenset(_NATIVE.split())
RUBY_FEATURES = {name: file for file, (_, others) in _IN_RUBY.items() for name in (file, *others.split())}
RUBY_CONSTANTS = {name: file for file, (constants, _) in _IN_RUBY.items() for name in constants.split()}

_PART = ".stdlib.digests:PART"
_HASHES = ("MD5", "SHA1", "SHA256", "SHA384", "SHA512")
_ERRORS = {
    "StandardError": "JSON::JSONError OpenSSL::OpenSSLError SocketError Zlib::Error",
    "JSON::JSONError": "JSON::ParserError JSON::GeneratorError",
    "JSON::ParserError": "JSON::NestingError",
    "OpenSSL::OpenSSLError": "OpenSSL::PKey::PKeyError OpenSSL::X509::CertificateError "
    "OpenSSL::X509::RequestError OpenSSL::PKCS12::PKCS12Error OpenSSL::SSL::SSLError",
    "OpenSSL::PKey::PKeyError": "OpenSSL::PKey::RSAError OpenSSL::PKey::ECError",
    "RuntimeError": "Psych::Exception Timeout::Error",
    "Psych::Exception": "Psych::SyntaxError Psych::DisallowedClass Psych::BadAlias",
    "Psych::BadAlias": "Psych::AliasesNotEnabled Psych::AnchorNotDefined",
    "Zlib::Error": "Zlib::DataError Zlib::StreamError",
}
_CLASSES = {
    **{name: Builtin(parent) for parent, names in _ERRORS.items() for name in names.split()},
    "Base64": Builtin(None, (".stdlib.escaping:BASE64",)),
    "CGI": Builtin("Object", (".stdlib.escaping:CGI",)),
    "Date": Builtin("Object", (".stdlib.date:DATE",), ("Comparable",)),
    "Date::Error": Builtin("ArgumentError"),
    "DateTime": Builtin("Date", (".stdlib.date:DATE_TIME",)),
    "Digest": Builtin(None, (".stdlib.digests:DIGEST",)),
    "Digest::Base": Builtin("Object", (".stdlib.digests:HASHER",)),
    "Digest::SHA2": Builtin("Digest::Base"),
    **{f"Digest::{name}": Builtin("Digest::Base") for name in _HASHES},
    "ERB": Builtin("Object", (".stdlib.erb:ERB",)),
    "ERB::Util": Builtin(None, (".stdlib.escaping:ERB_UTIL",)),
    "Etc": Builtin(None, (".stdlib.machine:ETC",)),
    "Gem": Builtin(None, (".stdlib.gems:GEM",)),
    "Gem::Dependency": Builtin("Object", (".stdlib.gems:DEPENDENCY",)),
    "Gem::LoadError": Builtin("LoadError"),
    "Gem::MissingSpecError": Builtin("Gem::LoadError"),
    "Gem::Requirement": Builtin("Object", (".stdlib.gems:REQUIREMENT",)),
    "Gem::Requirement::BadRequirementError": Builtin("ArgumentError"),
    "Gem::Specification": Builtin("Object", (".stdlib.gems:SPECIFICATION",)),
    "Gem::Version": Builtin("Object", (".stdlib.gems:VERSION",), ("Comparable",)),
    "JSON": Builtin(None, (".stdlib.json:JSON",)),
    "Marshal": Builtin(None, (".stdlib.marshal:MARSHAL",)),
    "Marshal::Dump": Builtin("Object", (".stdlib.marshal:DUMP",)),
    "Open3": Builtin(None, (".stdlib.open3:OPEN3",)),
    "OpenSSL": Builtin(None, (".stdlib.digests:OPENSSL",)),
    "OpenSSL::Cipher": Builtin("Object", (".stdlib.certificates:CIPHER",)),
    "OpenSSL::PKCS12": Builtin("Object", (".stdlib.certificates:PKCS12",)),
    "OpenSSL::PKey": Builtin(None, (".stdlib.certificates:PKEY", _PART)),
    "OpenSSL::PKey::PKey": Builtin("Object", (".stdlib.certificates:KEY",)),
    **{f"OpenSSL::PKey::{name}": Builtin("OpenSSL::PKey::PKey") for name in ("RSA", "EC")},
    "OpenSSL::SSL": Builtin(None, (".stdlib.digests:SSL", _PART)),
    "OpenSSL::X509": Builtin(None, (_PART,)),
    "OpenSSL::X509::Certificate": Builtin(
        "Object", (".stdlib.certificates:CERTIFICATE", ".stdlib.certificates:SIGNED")
    ),
    "OpenSSL::X509::Name": Builtin("Object", (".stdlib.certificates:NAME",)),
    "OpenSSL::X509::Request": Builtin("Object", (".stdlib.certificates:SIGNED",)),
    "OpenSSL::Digest": Builtin("Object", (".stdlib.digests:NAMED_HASHER", ".stdlib.digests:HASHER")),
    **{f"OpenSSL::Digest::{name}": Builtin("OpenSSL::Digest") for name in (*_HASHES, "SHA224")},
    "OpenSSL::HMAC": Builtin("Object", (".stdlib.digests:HMAC",)),
    "OpenSSL::KDF": Builtin(None, (".stdlib.digests:KDF",)),
    "OpenSSL::PKCS5": Builtin(None, (".stdlib.digests:PKCS5",)),
    "OpenSSL::Random": Builtin(None, (".stdlib.secure_random:OPENSSL_RANDOM",)),
    "Process::Waiter": Builtin("Object", (".stdlib.open3:WAITER",)),
    "Psych": Builtin(None, (".stdlib.yaml:YAML",)),
    "SecureRandom": Builtin(None, (".stdlib.secure_random:SECURE_RANDOM",)),
    "Shellwords": Builtin(None, (".stdlib.escaping:SHELLWORDS",)),
    "Socket": Builtin("Object", (".stdlib.machine:SOCKET",)),
    "StringIO": Builtin("Object", (".stdlib.stringio:STRING_IO", ".kernel.streams:STREAM"), ("Enumerable",)),
    "StringScanner": Builtin("Object", (".stdlib.strscan:SCANNER",)),
    "StringScanner::Error": Builtin("StandardError"),
    "Time": Builtin("Object", (".core.time:TIME", ".stdlib.time:TIME_FORMATS"), ("Comparable",)),
    "Timeout": Builtin(None, (".stdlib.timeout:TIMEOUT",)),
    "Zlib": Builtin(None, (".stdlib.zlib:ZLIB",)),
    "Zlib::Deflate": Builtin("Object", (".stdlib.zlib:DEFLATE",)),
    "Zlib::Inflate": Builtin("Object", (".stdlib.zlib:INFLATE",)),
}
_EXTENDED = ("Object", "String", "Array", "Dir")  # each has a table in extensions.py


@cache
def with_libraries() -> dict[str, Builtin]:
    """Every built-in class."""
    classes = {**KERNEL_CLASSES, **CORE_CLASSES, **_CLASSES}
    for name in _EXTENDED:
        tables = (*classes[name].tables, f".stdlib.extensions:{name.upper()}")
        classes[name] = classes[name]._replace(tables=tables)
    return classes
