["abc".length, "héé".size, "héé".bytesize, "".empty?] #=> [3, 3, 5, true]
["a" + "b", "ab" * 3, "ab" * 0] #=> ["ab", "ababab", ""]
"a" + 1 #=> !TypeError: no implicit conversion of Integer into String
"a" + nil #=> !TypeError: no implicit conversion of nil into String
"a" * -1 #=> !ArgumentError: negative argument
s = +"a"; s << "b" << 99 << 233; s #=> "abcé"
s = +"a"; s.concat("b", s, "c") #=> "abac"
s = +"a"; s.prepend("b", "c") #=> "bca"
"a".freeze << "b" #=> !FrozenError: can't modify frozen String: "a"
"a".freeze.upcase! #=> !FrozenError: can't modify frozen String: "a"
["a" == "a", "a" == :a, "a" != "b", "a".eql?("a"), "a".equal?("a"), "1" == 1] #=> [true, false, true, true, false, false]
["a" <=> "b", "b" <=> "a", "a" <=> "a", "a" <=> 1, "é" <=> "z", "a" <=> "aa"] #=> [-1, 1, 0, nil, 1, -1]
"a" < 1 #=> !ArgumentError: comparison of String with 1 failed
"a" > nil #=> !ArgumentError: comparison of String with nil failed
["a".casecmp("B"), "A".casecmp("a"), "É".casecmp("é"), "É".casecmp?("é"), "a".casecmp(1), "_".casecmp("A")] #=> [-1, 0, -1, true, nil, -1]
["b".between?("a", "c"), "z".clamp("a", "c")] #=> [true, "c"]
["héllo wörld".upcase, "ÀB".downcase, "hELLO wORLD".capitalize, "aBç".swapcase, "ß".upcase, "é".upcase(:ascii), "ΑΣ".downcase] #=> ["HÉLLO WÖRLD", "àb", "Hello world", "AbÇ", "SS", "é", "ασ"]
[(+"A").upcase!, (+"a").upcase!, (+"a").strip!, (+"a\n").chomp!, (+"").chop!, (+"a").reverse!, (+"a").squeeze!] #=> [nil, "A", nil, "a", nil, "a", nil]
[" \t a b \n\0".strip, "\0 a ".lstrip, " a \0 ".rstrip, "\u00a0a".strip] #=> ["a b", "a ", " a", " a"]
["a\r\n".chomp, "a\n\r".chomp, "a\n\n".chomp, "a\r\n\n".chomp(""), "abc".chomp("bc"), "a\r\n".chomp("\n"), "a\n".chomp(nil)] #=> ["a", "a\n", "a\n", "a", "a", "a", "a\n"]
["a\r\n".chop, "ab".chop, "".chop, "abc".chr, "".chr] #=> ["a", "a", "", "a", ""]
["abc".delete_prefix("a"), "abc".delete_suffix("bc"), "abc".delete_prefix("x")] #=> ["bc", "a", "abc"]
["a".ljust(4, "xy"), "a".rjust(4), "a".center(6, "12"), "abc".center(2), "a".ljust(-1)] #=> ["axyx", "   a", "12a121", "abc", "a"]
"a".ljust(3, "") #=> !ArgumentError: zero width padding
"a".ljust("3") #=> !TypeError: no implicit conversion of String into Integer
s = "hello"; [s[0], s[-1], s[5], s[-6], s[1, 3], s[5, 1], s[6, 1], s[1, -1], s[-3, 9], s[1.9]] #=> ["h", "o", nil, nil, "ell", "", nil, nil, "llo", "e"]
s = "hello"; [s[1..3], s[1...3], s[1..], s[..-2], s[-3..-1], s[5..], s[6..], s[3..1], s[-9..2], s[0..-9]] #=> ["ell", "el", "ello", "hell", "llo", "", nil, "", nil, ""]
s = "hello"; [s["ell"], s["x"], s[/l+/], s[/(h)(e)/, 2], s[/(?<v>[eo])/, "v"], s[/x/], s[/(x)?h/, 1], s[/h/, 3]] #=> ["ell", nil, "ll", "e", "e", nil, nil, nil]
"a"[nil] #=> !TypeError: no implicit conversion from nil to integer
"a"[:b] #=> !TypeError: no implicit conversion of Symbol into Integer
s = +"hello"; s[0] = "J"; s[-1] = "y!"; s[1..2] = ""; s["l"] = "LL"; s[/y/] = "o"; s[1, 1] = "-"; s #=> "J-Lo!"
s = +"ab"; s[2] = "c"; s[/(a)(b)/, 2] = "X"; s #=> "aXc"
s = +"ab"; s[3] = "c" #=> !IndexError: index 3 out of string
s = +"ab"; s["x"] = "c" #=> !IndexError: string not matched
s = +"ab"; s[/x/] = "c" #=> !IndexError: regexp not matched
s = +"ab"; s[4..5] = "c" #=> !RangeError: 4..5 out of range
s = +"hello world"; [s.slice!(0), s.slice!(0, 2), s.slice!(/w.r/), s.slice!("zz"), s.slice!(-2..), s] #=> ["h", "el", "wor", nil, "ld", "lo "]
[(+"abc").insert(1, "X"), (+"abc").insert(-1, "X"), (+"abc").insert(-2, "X"), (+"abc").insert(3, "X")] #=> ["aXbc", "abcX", "abXc", "abcX"]
(+"abc").insert(5, "X") #=> !IndexError: index 5 out of string
[(+"abc").replace("x"), (+"abc").clear] #=> ["x", ""]
["hello".index("l"), "hello".index("l", 3), "hello".index(/o/), "hello".index("x"), "hello".index("", 5), "hello".index("", 6), "hello".index("l", -2)] #=> [2, 3, 4, nil, 5, nil, 3]
["hello".rindex("l"), "hello".rindex("l", 2), "hello".rindex(/l+/), "hello".rindex("x"), "hello".rindex("h", -9), "hello".rindex("")] #=> [3, 2, 3, nil, nil, 5]
["abc".include?("bc"), "abc".start_with?("x", "ab"), "abc".start_with?(/b/), "abc".start_with?(/a/), "abc".end_with?("c"), "a".start_with?] #=> [true, true, false, true, true, false]
"abc".include?(nil) #=> !TypeError: no implicit conversion of nil into String
"abc".include?(1) #=> !TypeError: no implicit conversion of Integer into String
["a=b=c".partition("="), "a=b=c".rpartition("="), "abc".partition("x"), "abc".rpartition("x"), "a12b".partition(/\d+/), "a12b".rpartition(/\d+/)] #=> [["a", "=", "b=c"], ["a=b", "=", "c"], ["abc", "", ""], ["", "", "abc"], ["a", "12", "b"], ["a1", "2", "b"]]
[" a  b\tc\n".split, " a  b ".split(" "), " a b".split(/ /), "a b c".split(" ", 2), "a b ".split(" ", -1), "a b  c ".split(nil, 3), " ".split(" ", -1), " a ".split(" ", 1)] #=> [["a", "b", "c"], ["a", "b"], ["", "a", "b"], ["a", "b c"], ["a", "b", ""], ["a", "b", "c "], [""], [" a "]]
["a,b,,c,,".split(","), "a,b,,c,,".split(",", -1), "a,b,c".split(",", 2), ",a".split(","), "".split(","), ",".split(","), "".split(",", -1), "a,b".split(",", 1)] #=> [["a", "b", "", "c"], ["a", "b", "", "c", "", ""], ["a", "b,c"], ["", "a"], [], [], [], ["a,b"]]
["abc".split(""), "abc".split("", 2), "abc".split("", -1), "abc".split(//), "abc".split(//, 2), "abc".split(//, -1), "abc".split("", 9), "abc".split(//, 9)] #=> [["a", "b", "c"], ["a", "bc"], ["a", "b", "c", ""], ["a", "b", "c"], ["a", "bc"], ["a", "b", "c", ""], ["a", "b", "c", ""], ["a", "b", "c", ""]]
["a1b22c".split(/\d+/), "a1b2".split(/(\d)/), "a, b ,c".split(/\s*,\s*/), "a b".split(/\b/), "ab cd".split(/\s*/), "aXb".split(/(x)|(X)/), "a.b".split(".")] #=> [["a", "b", "c"], ["a", "1", "b", "2"], ["a", "b", "c"], ["a", " ", "b"], ["a", "b", "c", "d"], ["a", "X", "b"], ["a", "b"]]
["camelCaseWord".split(/(?=[A-Z])/), "a\nb\n".split(/^/), "a\nb\n".split(/$/), "a\0b c".split, "abc".split(/(?<=b)/)] #=> [["camel", "Case", "Word"], ["a\n", "b\n"], ["a", "\nb", "\n"], ["a\u0000b", "c"], ["ab", "c"]]
"a".split(1) #=> !TypeError: wrong argument type Integer (expected Regexp)
r = []; "a b".split { |x| r << x }; r #=> ["a", "b"]
["a\nb\n\nc".lines, "a\r\nb\n".lines(chomp: true), "a,b".lines(","), "".lines, "a\n\n\nb\nc".lines(""), "a\nb".lines(nil), "a\nb".each_line.to_a] #=> [["a\n", "b\n", "\n", "c"], ["a", "b"], ["a,", "b"], [], ["a\n\n", "b\nc"], ["a\nb"], ["a\n", "b"]]
r = []; "a\nb".each_line(chomp: true) { |l| r << l }; r #=> ["a", "b"]
"a\nb\n".each_line(chomp: true).to_a #=> ["a", "b"]
["hé".chars, "hé".bytes, "hé".codepoints, "hé".each_char.to_a, "e\u0301x".grapheme_clusters.size, "é".ord] #=> [["h", "é"], [104, 195, 169], [104, 233], ["h", "é"], 2, 233]
"".ord #=> !ArgumentError: empty string
["hello".sub("l", "L"), "hello".gsub("l", "L"), "a.b".gsub(".", "-"), "hello".gsub(/[eo]/, "*"), "abc".gsub("", "-"), "abc".gsub(/b*/, "-"), "abc".gsub(/|b/, "-")] #=> ["heLlo", "heLLo", "a-b", "h*ll*", "-a-b-c-", "-a--c-", "-a-b-c-"]
["ab".sub(/(a)(b)/, '\2\1'), "ab".sub(/a/, '[\0\&]'), "abc".sub(/b/, '\`\\\''), "ab".sub(/a/, '\\\\'), "ab".sub(/a/, '\q'), "ab".sub(/a/, '\1'), "ab".sub(/a/, "\\"), "ab".sub("a", '\0\0'), "ab".sub(/(a)/, '\+')] #=> ["ba", "[aa]b", "aacc", "\\b", "\\qb", "b", "\\b", "aab", "ab"]
["ab".sub(/(?<x>a)/, '<\k<x>>'), "ab".sub(/(?<x>a)/, '<\1>'), "a'b".gsub("'", "\\\\'"), "a'b".gsub("'", "\\'"), 'a\b'.gsub("\\", "\\\\\\\\")] #=> ["<a>b", "<>b", "a\\'b", "abb", "a\\\\b"]
"ab".sub(/a/, '\k<x>') #=> !IndexError: undefined group name reference: x
["a1b2".gsub(/\d/) { |d| d.to_i * 2 }, "a-b".gsub(/(\w)-(\w)/) { "#{$2}-#{$1}" }, "ab".gsub(/a/) { '\0' }, "abc".gsub(/[ab]/, "a" => 1)] #=> ["a2b4", "b-a", "\\0b", "1c"]
"hello".gsub(/l/).to_a #=> ["l", "l"]
"hello".gsub(/l/).with_index { |m, i| i.to_s } #=> "he01o"
s = +"aa"; [s.sub!("x", "y"), s.gsub!("a", "a"), s.sub!(/a/, "b"), s] #=> [nil, "ba", "ba", "ba"]
"a".gsub(nil, "b") #=> !TypeError: wrong argument type nil (expected Regexp)
"a".gsub("a", nil) #=> !TypeError: no implicit conversion of nil into String
"a".gsub("a", 1) #=> !TypeError: no implicit conversion of Integer into String
"a".sub("a") #=> !ArgumentError: wrong number of arguments (given 1, expected 2)
"ab".sub(/(b)/, "x"); $1 #=> "b"
["a\nb\n".gsub(/^/, "# "), "a\nb\n".gsub(/$/, ";"), "".gsub(/^/, "x"), "a\n".gsub(/\Z/, "!"), "a\n\n".gsub(/^$/, "-")] #=> ["# a\n# b\n", "a;\nb;\n;", "x", "a!\n!", "a\n-\n"]
["a1b22".scan(/\d+/), "a1b2".scan(/([a-z])(\d)/), "aa".scan("a"), "ab".scan(/(x)?b/), "ab".scan(//)] #=> [["1", "22"], [["a", "1"], ["b", "2"]], ["a", "a"], [[nil]], ["", "", ""]]
r = []; "a1b2".scan(/([a-z])(\d)/) { |l, d| r << d + l + $~[0] }; r #=> ["1aa1", "2bb2"]
["abc" =~ /c/, "abc" =~ /x/, "abc".match?(/b/), "abc".match?("b."), "abc".match("(b)")[1], "abc".match(/x/), "abc" !~ /x/, "aba".match(/a/, 1).begin(0)] #=> [2, nil, true, true, "b", nil, true, 2]
"a" =~ "a" #=> !TypeError: type mismatch: String given
"a".match("(") #=> !RegexpError: end pattern with unmatched parenthesis: /(/
["hello".tr("el", "ip"), "hello".tr("a-y", "b-z"), "hello".tr("^l", "*"), "hello".tr("el", ""), "hello".tr("a-z", "AB"), "a-b".tr("a-", "12"), "a^b".tr("^", "x"), 'a\b'.tr("\\", "/"), "a-b".tr('a\-b', "123"), "aa".tr("aa", "12")] #=> ["hippo", "ifmmp", "**ll*", "ho", "BBBBB", "12b", "axb", "a/b", "123", "22"]
"a".tr("z-a", "x") #=> !ArgumentError: invalid range "z-a" in string transliteration
["aabbcc".tr_s("ab", "x"), "hello".delete("l-o"), "hello".delete("a-z", "^l"), "aaabbb  c".squeeze, "aaabbb".squeeze("a"), "hello".count("lo"), "hello".count("^l")] #=> ["xcc", "he", "ll", "ab c", "abbb", 3, 3]
["az".succ, "zz".succ, "a9".succ, "Zz".succ, "99".succ, "1.9".succ, "a-9".succ, "".succ, "-".succ, "<<z>>".succ, "1.9.9".next, "a--z".succ, "web09".succ, "Az9".succ, "z-z".succ] #=> ["ba", "aaa", "b0", "AAa", "100", "2.0", "a-10", "", ".", "<<aa>>", "2.0.0", "b--a", "web10", "Ba0", "aa-a"]
["a".upto("e").to_a, "9".upto("11").to_a, "08".upto("11").to_a, "a".upto("c", true).to_a, "y".upto("ab").to_a, "b".upto("a").to_a, "a8".upto("b1").to_a, "a".upto("ac").count] #=> [["a", "b", "c", "d", "e"], ["9", "10", "11"], ["08", "09", "10", "11"], ["a", "b"], [], [], ["a8", "a9", "b0", "b1"], 29]
["12abc".to_i, " -12 ".to_i, "1_000".to_i, "1__0".to_i, "abc".to_i, "0x1A".to_i, "0x1A".to_i(16), "755".to_i(8), "z".to_i(36), "+5".to_i, "- 5".to_i, "12".to_i(2), "0b11".to_i(0), "0755".to_i, "٣".to_i] #=> [12, -12, 1000, 1, 0, 0, 26, 493, 35, 5, 0, 1, 3, 755, 0]
"1".to_i(37) #=> !ArgumentError: invalid radix 37
["1.5x".to_f, "1e3".to_f, ".5".to_f, "5.".to_f, "abc".to_f, "1_0.5".to_f, "-1e-2".to_f, "1e".to_f, "1.2.3".to_f, "0x1A".to_f, "1.e2".to_f] #=> [1.5, 1000.0, 0.5, 5.0, 0.0, 10.5, -0.01, 1.0, 1.2, 0.0, 1.0]
["ff".hex, "0xff".hex, "-0x10".hex, "zz".hex, "755".oct, "0x1f".oct, "0b11".oct, "89".oct, "1/3".to_r, "0.75x".to_r, "x".to_r] #=> [255, 255, -16, 0, 493, 31, 3, 0, (1/3), (3/4), (0/1)]
["a b".to_sym, "a".intern, "a".to_s, "a".to_str, "abc".reverse, "abc".sum] #=> [:"a b", :a, "a", "a", "cba", 294]
["a\"b\\c\n\t\e\0\x7f", '#{a} #$b #@c #d', "é\u00a0\u200b\u0085\u{1F600}\u2028\ufffe", "\xff".dup, "é".b] #=> ["a\"b\\c\n\t\e\u0000\u007F", "\#{a} \#$b \#@c #d", "é ​\u0085😀\u2028\uFFFE", "\xFF", "\xC3\xA9"]
["é\n\u{1F600}\0\"".dump, "\xff".dump] #=> ["\"\\u00E9\\n\\u{1F600}\\x00\\\"\"", "\"\\xFF\""]
["%05d|%-5s|%+.2f" % [42, "a", 1.0], "%s" % "a", "%s" % nil, "%s" % [[1]], "%{a}-%<b>03d" % { a: 1, b: 2 }, "%%" % []] #=> ["00042|a    |+1.00", "a", "", "[1]", "1-002", "%"]
[String.new, String.new("a"), String.new.encoding, String.new("a").encoding, String.new(encoding: "UTF-8").encoding, String.try_convert(1)] #=> ["", "a", #<Encoding:ASCII-8BIT>, #<Encoding:UTF-8>, #<Encoding:UTF-8>, nil]
[(+"a").frozen?, (-"a").frozen?, (+"a".freeze).frozen?, "a".freeze.dup.frozen?, "a".freeze.clone.frozen?] #=> [false, true, false, false, true]
c = Class.new(String) { def shout = upcase + "!" }; s = c.new("a"); [s.shout, s.class == c, s.upcase.class, s.to_s.class, s == "a"] #=> ["A!", true, String, String, true]
["e\u0301".unicode_normalize.bytes, "é".unicode_normalize(:nfd).bytes, "é".unicode_normalized?] #=> [[195, 169], [101, 204, 129], true]
["secret".crypt("ab"), "secret".crypt("$6$salt$"), "secret".crypt("$5$rounds=1000$salt"), "secret".crypt("$1$salt")] #=> ["abNANd1rDfiNc", "$6$salt$egUxKNxDs8kPfh8iPMNcosMhb2eWah6d3R44JDm5Rj/j/XWR5E33QPd0YmHXoDHOIDR6kL5D3JcQcz0O8FHE00", "$5$rounds=1000$salt$CCvcOM6b7TEJDPb37Aec/9UpOg4QhPNAxPpL9ZzjTB7", "$1$salt$ez2vlPGdaLYkJam5pWs/Y1"]
"a".crypt("a") #=> !ArgumentError: salt too short (need >=2 bytes)
[:a.to_s, :a.to_proc.call(Struct.new(:a).new(1)), :a <=> :b, :a <=> "a", :abc.length, :a.upcase, :abc[1], :abc.start_with?("a"), :a.succ, :abc =~ /c/, :a == :a, :a.casecmp?(:A), :"".empty?] #=> ["a", 1, -1, nil, 3, :A, "b", true, :b, 2, true, true, true]
[:"a b", :a?, :a=, :[], :[]=, :+, :"a-b", :A, :@a, :@@a, :$a, :"9a", :"", :<=>, :é, :"a=b", :!, :"&&", :**, :-@, :"@", :$1, :"a?b", :"="] #=> [:"a b", :a?, :a=, :[], :[]=, :+, :"a-b", :A, :@a, :@@a, :$a, :"9a", :"", :<=>, :é, :"a=b", :!, :"&&", :**, :-@, :"@", :$1, :"a?b", :"="]
%i[b c a].sort #=> [:a, :b, :c]
["01".upto("9").first(2), "1".upto("03").to_a, 'a\b/c'.tr('\\/', "_"), "a\r\n\r\n\nb".lines("")] #=> [["01", "02"], ["1", "2", "3"], "a\\b_c", ["a\r\n\r\n", "b"]]
"\xff".dup.scrub! { "x" } #=> "x"
("\xC3" + "\xA9") == "é" #=> true
s = +""; s << "\xC3" << "\xA9"; [s.size, s] #=> [1, "é"]
