"""Values that Ruby's OpenSSL encrypts, with the calls that hiera-eyaml makes, are decrypted."""

import json
import subprocess

from tools.catalogs.sandbox import sandbox
from trueup.puppet.hiera import eyaml

PLAIN = ["x", "sixteen bytes ok", "zwölf\r\nlines\n" * 500]
ENCRYPT = """
key = OpenSSL::PKey::RSA.new(2048)
recipient = OpenSSL::X509::Certificate.new.tap { |certificate| certificate.public_key = key.public_key }
blocks = JSON.parse($stdin.read).map do |text|
  cipher = OpenSSL::Cipher.new('aes-256-cbc')
  envelope = OpenSSL::PKCS7.encrypt([recipient], text, cipher, OpenSSL::PKCS7::BINARY)
  "ENC[PKCS7,#{[envelope.to_der].pack('m0')}]"
end
puts JSON.generate([key.to_pem, blocks])
"""


def test_decrypts_what_ruby_encrypts():
    command = sandbox(["ruby", "-ropenssl", "-rjson", "-e", ENCRYPT])
    done = subprocess.run(command, input=json.dumps(PLAIN), stdout=subprocess.PIPE, text=True, check=True)
    pem, blocks = json.loads(done.stdout)
    revealed = []
    key = eyaml.load_private_key(pem.encode())
    assert (
        [eyaml.decrypt_blocks(block, lambda: key, revealed.append) for block in blocks] == PLAIN == revealed
    )
