import base64
import datetime
import json
import textwrap

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import pkcs7

from tests.puppet.site_builder import Site
from trueup.cli.main import main
from trueup.model.diagnostics import TrueupError


class Keys:
    def __init__(self):
        key = rsa.generate_private_key(65537, 2048)
        name, now = x509.Name([]), datetime.datetime.now(datetime.UTC)
        self.certificate = x509.CertificateBuilder(name, name, key.public_key(), 1, now, now).sign(
            key, hashes.SHA256()
        )
        self.pem = key.private_bytes(
            serialization.Encoding.PEM,
            serialization.PrivateFormat.TraditionalOpenSSL,
            serialization.NoEncryption(),
        )

    def encrypt(self, text):
        envelope = pkcs7.PKCS7EnvelopeBuilder().set_data(text.encode()).add_recipient(self.certificate)
        der = envelope.encrypt(serialization.Encoding.DER, [pkcs7.PKCS7Options.Binary])
        return f"ENC[PKCS7,{base64.b64encode(der).decode()}]"


@pytest.fixture(scope="module")
def keys():
    return Keys()


def site_with(root, keys, data, options=None):
    options = json.dumps({"pkcs7_private_key": f"{root}/key.pem"} if options is None else options)
    level = f"{{name: Secrets, lookup_key: eyaml_lookup_key, path: secrets.eyaml, options: {options}}}"
    return Site(
        root,
        {"hiera.yaml": f"version: 5\nhierarchy: [{level}]", "key.pem": keys.pem, "data/secrets.eyaml": data},
    )


def test_blocks_are_decrypted_wherever_they_stand(tmp_path, keys):
    folded = textwrap.indent(textwrap.fill(keys.encrypt("zwölf\nlines\n"), 60), "    ")
    data = f"""\
db:
  url: "pg://{keys.encrypt("ann")}:{keys.encrypt("pw-%{facts.role}")}@host"
  list: [1, "{keys.encrypt("item").replace("PKCS7,", "")}", plain]
  block: >
{folded}
"""
    assert site_with(tmp_path, keys, data).evaluate("lookup(db)", role="web") == {
        "url": "pg://ann:pw-web@host",
        "list": [1, "item", "plain"],
        "block": "zwölf\nlines\n",
    }


@pytest.mark.parametrize("plain", ["hunter2", "hunter%{facts.n}"])
def test_what_was_decrypted_is_kept_from_view(tmp_path, keys, plain):
    site = site_with(tmp_path, keys, f"password: {keys.encrypt(plain)}")
    result = site.compile('notice(lookup(password)) notify { a: message => "is ${lookup(password)}" }', n=2)
    assert result.catalog.resources[-1].secret_parameters == {"message"}
    assert result.messages
    assert "hunter" not in str(result.messages)


def test_a_secret_in_a_title_is_warned_of_without_being_shown(tmp_path, keys):
    site = site_with(tmp_path, keys, f"password: {keys.encrypt('hunter2')}")
    result = site.compile(
        'notify { safe: message => lookup(password) }\nnotify { "as ${lookup(password)}": }'
    )
    [warning] = result.messages
    assert (warning.severity, warning.location.line) == ("warning", 2)
    assert warning.message.startswith("the title of Notify[as [redacted]] holds decrypted text")


def test_the_key_may_come_from_the_environment(tmp_path, keys, monkeypatch):
    monkeypatch.setenv("EYAML_KEY", base64.b64encode(keys.pem).decode())
    site = site_with(
        tmp_path, keys, f"a: {keys.encrypt('b')}", {"pkcs7_b64_private_key_env_var": "EYAML_KEY"}
    )
    assert site.evaluate("lookup(a)") == "b"


@pytest.mark.parametrize(
    ("value", "options", "cause"),
    [
        (lambda keys: Keys().encrypt("x"), None, "another key"),
        (lambda keys: keys.encrypt("x")[:90] + "]", None, "damaged"),
        (lambda keys: "ENC[PKCS7,AAAA]", None, "damaged"),
        (lambda keys: "ENC[GPG,AAAA]", None, "GPG"),
        (lambda keys: keys.encrypt("x"), {}, "pkcs7_private_key"),
        (lambda keys: keys.encrypt("x"), {"pkcs7_private_key": "/absent.pem"}, "/absent.pem"),
        (lambda keys: keys.encrypt("x"), {"encrypt_method": 7}, "encrypt_method 7"),
    ],
)
def test_a_value_that_cannot_be_decrypted_spoils_only_its_own_key(tmp_path, keys, value, options, cause):
    site = site_with(tmp_path, keys, f"plain: 1\nsecret: {value(keys)}", options)
    assert site.evaluate("lookup(plain)") == 1
    with pytest.raises(TrueupError, match=cause) as refusal:
        site.evaluate("lookup(secret)")
    assert "secrets.eyaml:2" in refusal.value.diagnostic.render()


@pytest.mark.parametrize("flags", [[], ["--json"], ["--explain"], ["--explain", "--json"]])
def test_the_command_shows_secrets_only_when_asked(tmp_path, keys, capsys, flags):
    site = site_with(tmp_path, keys, f"a: \"%{{lookup('b')}}!\"\nb: {keys.encrypt('hunter2')}")
    site.write({"facts.json": "{}"})
    command = [
        "lookup",
        "a",
        "--code",
        str(tmp_path),
        "--node",
        "n",
        "--facts",
        f"{tmp_path}/facts.json",
        *flags,
    ]
    assert main(command) == 0
    assert "hunter2" not in (shown := capsys.readouterr().out)
    assert "[redacted]!" in shown
    assert main([*command, "--show-secrets"]) == 0
    assert "hunter2!" in capsys.readouterr().out


def test_the_command_keeps_secrets_out_of_its_errors(tmp_path, keys, capsys):
    site_with(tmp_path, keys, f"a: {keys.encrypt('hunter2')}").write({"facts.json": "{}"})
    node = ["--node", "n", "--facts", f"{tmp_path}/facts.json"]
    assert main(["lookup", "a", "--type", "Enum[x]", "--code", str(tmp_path), *node]) == 1
    assert "hunter2" not in capsys.readouterr().err
