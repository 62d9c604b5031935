["é".encoding, "é".b.encoding, "é".b.length, "é".encoding.name, "é".encoding.to_s, Encoding::UTF_8.names.first, Encoding::BINARY, Encoding::ASCII, Encoding.default_external] #=> [#<Encoding:UTF-8>, #<Encoding:ASCII-8BIT>, 2, "UTF-8", "UTF-8", "UTF-8", #<Encoding:ASCII-8BIT>, #<Encoding:US-ASCII>, #<Encoding:UTF-8>]
["é".encoding == Encoding::UTF_8, Encoding.find("utf-8"), Encoding.find("binary"), Encoding::Windows_1252.name, Encoding::ISO_8859_1.name, Encoding::UTF_16] #=> [true, #<Encoding:UTF-8>, #<Encoding:ASCII-8BIT>, "Windows-1252", "ISO-8859-1", #<Encoding:UTF-16 (dummy)>]
Encoding.find("nonsense") #=> !ArgumentError: unknown encoding name - nonsense
["\xff".valid_encoding?, "\xff".b.valid_encoding?, "é".valid_encoding?, "é".dup.force_encoding("US-ASCII").valid_encoding?, "é".ascii_only?, "a".ascii_only?] #=> [false, true, true, false, false, true]
["\xC3\xA9".b.force_encoding("UTF-8"), "é".dup.force_encoding("ASCII-8BIT"), "é".dup.force_encoding(Encoding::ISO_8859_1).length] #=> ["é", "\xC3\xA9", 2]
["é".encode("ISO-8859-1").bytes, "é".encode("ISO-8859-1").encode("UTF-8"), "\xE9".encode("UTF-8", "ISO-8859-1"), "€".encode("Windows-1252").bytes] #=> [[233], "é", "é", [128]]
["aé".encode("UTF-16LE").bytes, "a".encode("UTF-16").bytes, "a".encode("UTF-32BE").bytes, "aé".encode("UTF-16BE").encode("UTF-8"), "a".encode("UTF-16LE").bytesize] #=> [[97, 0, 233, 0], [254, 255, 0, 97], [0, 0, 0, 97], "aé", 2]
"é".encode("US-ASCII") #=> !Encoding::UndefinedConversionError: U+00E9 from UTF-8 to US-ASCII
"é".b.encode("UTF-8") #=> !Encoding::UndefinedConversionError: "\xC3" from ASCII-8BIT to UTF-8
"\xff".encode("UTF-16LE") #=> !Encoding::InvalidByteSequenceError: "\xFF" on UTF-8
["é".encode("US-ASCII", undef: :replace), "aé".encode("ASCII", undef: :replace, replace: ""), "a\xffb".encode("UTF-8", invalid: :replace), "a\xffb".encode("UTF-8", "binary", invalid: :replace, undef: :replace, replace: "_")] #=> ["?", "a", "a�b", "a_b"]
["a\r\nb\r".encode(universal_newline: true), "a\n".encode(crlf_newline: true), "\xff".encode("UTF-8")] #=> ["a\nb\n", "a\r\n", "\xFF"]
["a\xffb\xE3\x81".scrub, "a\xffb".scrub("?"), "a\xffb".scrub { |b| b.unpack1("H*") }, "é".scrub] #=> ["a�b�", "a?b", "affb", "é"]
[("é" + "a".b).encoding, ("a" + "é".b).encoding, ("a".b + "é").encoding, "é".b[0], "é".b.reverse, "é".b.upcase.encoding, ["é".b, "a"].join.encoding] #=> [#<Encoding:UTF-8>, #<Encoding:ASCII-8BIT>, #<Encoding:UTF-8>, "\xC3", "\xA9\xC3", #<Encoding:ASCII-8BIT>, #<Encoding:ASCII-8BIT>]
"é" + "é".b #=> !Encoding::CompatibilityError: incompatible character encodings: UTF-8 and ASCII-8BIT
s = String.new; s << 200 << "a"; [s, s.encoding] #=> ["\xC8a", #<Encoding:ASCII-8BIT>]
["é".b == "é", "a".b == "a", "é".getbyte(1), "é".getbyte(2), "héllo".byteslice(1, 2), "héllo".byteslice(1), "héllo".byteslice(3..)] #=> [false, true, 169, nil, "é", "\xC3", "llo"]
s = +"abc"; s.setbyte(0, 65); s #=> "Abc"
[65.chr, 200.chr, 233.chr("UTF-8"), 0x20AC.chr(Encoding::UTF_8), 65.chr.encoding, 200.chr.encoding, 0.chr, 10.chr] #=> ["A", "\xC8", "é", "€", #<Encoding:US-ASCII>, #<Encoding:ASCII-8BIT>, "\x00", "\n"]
256.chr #=> !RangeError: 256 out of char range
-1.chr #=> !RangeError: -1 out of char range
[[1, 2].pack("C*"), [1].pack("n"), [1].pack("N"), [1].pack("v"), [1].pack("V"), [-1].pack("c"), [1].pack("Q>"), [1].pack("s<"), [256 + 65].pack("C"), [1].pack("l!").size] #=> ["\x01\x02", "\x00\x01", "\x00\x00\x00\x01", "\x01\x00", "\x01\x00\x00\x00", "\xFF", "\x00\x00\x00\x00\x00\x00\x00\x01", "\x01\x00", "A", 8]
[["ab"].pack("a4"), ["ab"].pack("A4"), ["ab"].pack("Z*"), ["abc"].pack("a2"), ["abc"].pack("a"), ["a", "b"].pack("a* x2 a*"), ["abc"].pack("a*X"), ["a"].pack("a@3")] #=> ["ab\x00\x00", "ab  ", "ab\x00", "ab", "a", "a\x00\x00b", "ab", "a\x00\x00"]
[["616263"].pack("H*"), ["6"].pack("H*"), ["16"].pack("h*"), ["01100001"].pack("B*"), ["1000011"].pack("b*"), ["fF"].pack("H2")] #=> ["abc", "`", "a", "a", "a", "\xFF"]
[["a" * 50].pack("m"), ["a" * 50].pack("m0"), [""].pack("m"), ["abcdefg"].pack("m3"), ["a"].pack("m").encoding] #=> ["YWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFh\nYWFhYWE=\n", "YWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWE=", "", "YWJj\nZGVm\nZw==\n", #<Encoding:US-ASCII>]
[[233, 97].pack("U*"), [233].pack("U").encoding, [1.5].pack("G"), [1.5].pack("e"), [1].pack("C").encoding] #=> ["éa", #<Encoding:UTF-8>, "?\xF8\x00\x00\x00\x00\x00\x00", "\x00\x00\xC0?", #<Encoding:ASCII-8BIT>]
[1].pack("CC") #=> !ArgumentError: too few arguments
["a"].pack("C") #=> !TypeError: no implicit conversion of String into Integer
[1].pack("y") #=> !ArgumentError: unknown pack directive 'y' in 'y'
["\x01\x02\xff".unpack("C*"), "\xff".unpack("c"), "\0\1\0\2".unpack("n*"), "\0\0\0\1".unpack1("N"), "\1".unpack("CC"), "\1".unpack("N"), "\1\0\0\0\0\0\0\0".unpack("q<"), "ab".unpack("C", offset: 1)] #=> [[1, 2, 255], [-1], [1, 2], 1, [1, nil], [nil], [1], [98]]
["ab  c".unpack("A4a"), "ab\0c".unpack("Z*a"), "ab\0c".unpack("Z4"), "abc".unpack("H*"), "abc".unpack("H3"), "a".unpack("B*"), "a".unpack("b4"), "abc".unpack("x a X2 a @2 a"), "aabbcc".unpack("a2" * 3), "é€".unpack("U*")] #=> [["ab", "c"], ["ab", "c"], ["ab"], ["616263"], ["616"], ["01100001"], ["1000"], ["b", "a", "c"], ["aa", "bb", "cc"], [233, 8364]]
["YWJj\n".unpack1("m"), "YQ".unpack1("m"), "YQ==YQ==".unpack1("m"), "Y Q=*=".unpack1("m"), "YQ==".unpack1("m0"), "Y".unpack1("m"), "w6k=".unpack1("m"), [1.5].pack("G").unpack("G")] #=> ["abc", "a", "a", "a", "a", "", "\xC3\xA9", [1.5]]
"YQ".unpack1("m0") #=> !ArgumentError: invalid base64
[192, 168, 0, 1].pack("C4").unpack1("N") #=> 3232235521
["ab".b.gsub("a", "é"), 97.chr.sub("a", "é"), "ab".b.tr("a", "é"), "ab".b.ljust(3, "é"), "ab".b.insert(1, "é"), "ab".b.tr!("a", "é"), (String.new << "a").gsub!("a", "é")].map { [_1.encoding, _1.to_yaml] } #=> [[#<Encoding:UTF-8>, "--- éb\n"], [#<Encoding:UTF-8>, "--- é\n"], [#<Encoding:UTF-8>, "--- éb\n"], [#<Encoding:UTF-8>, "--- abé\n"], [#<Encoding:UTF-8>, "--- aéb\n"], [#<Encoding:UTF-8>, "--- éb\n"], [#<Encoding:UTF-8>, "--- é\n"]]
["éa".b.gsub("a", "b").encoding, ("éa".b.gsub("a", "é") rescue $!.message), ("é".b.insert(0, "é") rescue $!.message)] #=> [#<Encoding:ASCII-8BIT>, "incompatible character encodings: ASCII-8BIT and UTF-8", "incompatible character encodings: ASCII-8BIT and UTF-8"]
[("a".encode("UTF-8", invalid: :drop) rescue $!.message), ("a".encode("UTF-8", undef: true) rescue $!.message), "a".encode("UTF-8", undef: nil)] #=> ["unknown value for invalid character option", "unknown value for undefined character option", "a"]
