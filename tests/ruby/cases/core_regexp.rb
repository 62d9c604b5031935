m = /(\d+)-(x)?(\w+)/.match("a 12-bc d"); [m, m[0], m[1], m[2], m[-1], m[9], m[1..], m[1, 2], m.to_a, m.captures, m.pre_match, m.post_match, m.begin(1), m.end(0), m.offset(2), m.size, m.to_s, m.values_at(1, 3), m.string, m.regexp] #=> [#<MatchData "12-bc" 1:"12" 2:nil 3:"bc">, "12-bc", "12", nil, "bc", nil, ["12", nil, "bc"], ["12", nil], ["12-bc", "12", nil, "bc"], ["12", nil, "bc"], "a ", " d", 2, 7, [nil, nil], 4, "12-bc", ["12", "bc"], "a 12-bc d", /(\d+)-(x)?(\w+)/]
m = /(?<k>\w+)=(\d)(?<v>\w)?/.match("é a=1"); [m, m[:k], m["v"], m.names, m.named_captures, m.captures, m.begin(:k), m.byteoffset(0), m.named_captures(symbolize_names: true), m.regexp.named_captures] #=> [#<MatchData "a=1" k:"a" v:nil>, "a", nil, ["k", "v"], {"k"=>"a", "v"=>nil}, ["a", nil], 2, [3, 6], {:k=>"a", :v=>nil}, {"k"=>[1], "v"=>[2]}]
/(?<a>x)/.match("x")[:b] #=> !IndexError: undefined group name reference: b
/x/.match("x").begin(1) #=> !IndexError: index 1 out of matches
[/(?<a>x)|(?<a>y)/.match("y")[:a], /(?<a>x)|(?<a>y)/.match("x")[:a], /(?<a>x)|(?<a>y)/.names] #=> ["y", "x", ["a"]]
"foo bar" =~ /(o+) (b)/; [$~[0], $1, $2, $3, $`, $', $&, Regexp.last_match(1), Regexp.last_match.class] #=> ["oo b", "oo", "b", nil, "f", "ar", "oo b", "oo", MatchData]
"a" =~ /a/; "a" =~ /b/; [$~, $1, Regexp.last_match(0)] #=> [nil, nil, nil]
"a" =~ /a/; "b".match?(/b/); $~[0] #=> "a"
[/a/ =~ "ba", /a/ =~ nil, /a/ =~ :a, /a/ === "a", /a/ === :a, /1/ === 1, /a/.match(nil), /a/.match?(nil), /a/.match?("ab", 1), /a/.match("a") { |m| m[0] * 2 }, /a/.match("a", 5)] #=> [1, nil, 0, true, true, false, nil, false, false, "aa", nil]
/1/ =~ 1 #=> !TypeError: no implicit conversion of Integer into String
/1/.match(1) #=> !TypeError: no implicit conversion of Integer into String
[/a/i, /a/mix, %r{a/b}, Regexp.new("a/b"), Regexp.new("a\nb"), Regexp.new("a", true), Regexp.new("a", Regexp::MULTILINE), Regexp.new("a", "ix"), Regexp.new(/a/i), /\//.source, /a\.b/.source, //] #=> [/a/i, /a/mix, /a\/b/, /a\/b/, /a\nb/, /a/i, /a/m, /a/ix, /a/i, "/", "a\\.b", //]
[/a/.to_s, /a/i.to_s, /a/mix.to_s, /(?i:a)/.to_s, /(?i:a)(?:b)/.to_s, /#{/a/i}b/, /#{/a/}/.to_s, /a/i.options, /é/.options, /a/i.casefold?, /a/ == /a/, /a/ == /a/i, { /a/ => 1 }[/a/]] #=> ["(?-mix:a)", "(?i-mx:a)", "(?mix:a)", "(?i-mx:a)", "(?-mix:(?i:a)(?:b))", /(?i-mx:a)b/, "(?-mix:a)", 1, 16, true, true, false, 1]
[Regexp.escape("a.b*c? [d] (e) {f} ^$|\\+-#/\n\t:"), Regexp.quote(:"a.b"), Regexp.union("a.b", /c/i), Regexp.union(%w[a b]), Regexp.union, Regexp.union(/a/), Regexp.union("a")] #=> ["a\\.b\\*c\\?\\ \\[d\\]\\ \\(e\\)\\ \\{f\\}\\ \\^\\$\\|\\\\\\+\\-\\#/\\n\\t:", "a\\.b", /a\.b|(?i-mx:c)/, /a|b/, /(?!)/, /a/, /a/]
Regexp.new("(") #=> !RegexpError: end pattern with unmatched parenthesis: /(/
Regexp.new(")") #=> !RegexpError: unmatched close parenthesis: /)/
Regexp.new("[a") #=> !RegexpError: premature end of char-class: /[a/
Regexp.new("*a") #=> !RegexpError: target of repeat operator is not specified: /*a/
Regexp.new("[z-a]") #=> !RegexpError: empty range in char class: /[z-a]/
Regexp.new("a\\") #=> !RegexpError: too short escape sequence: /a\/
Regexp.new('\1') #=> !RegexpError: invalid backref number/name: /\1/
Regexp.new('\k<x>') #=> !RegexpError: undefined name <x> reference: /\k<x>/
begin; Regexp.new('\p{Nonsense}'); rescue => e; e.class; end #=> RegexpError
Regexp.new("(?z)") #=> !RegexpError: undefined group option: /(?z)/
Regexp.new("a{100001}") #=> !RegexpError: too big number for repeat range: /a{100001}/
Regexp.new(nil) #=> !TypeError: no implicit conversion of nil into String
s = "a\nb\n"; [s.scan(/^./), s.scan(/.$/), s =~ /\Ab/, s =~ /b\Z/, s =~ /b\z/, s =~ /a.b/, s =~ /a.b/m, s.scan(/^/).size, s =~ /(?m:a.)b/] #=> [["a", "b"], ["a", "b"], nil, 2, nil, nil, 0, 2, 0]
s = "é٣_ 1\u00a0\v"; [/\w/, /\d/, /\s/, /\h/, /\W/, /[[:alpha:]]/, /[[:digit:]]/, /[[:space:]]/, /[[:word:]]/, /[[:^alnum:]]/, /\p{L}/, /\P{Alpha}/, /\p{^Digit}/, /[[:blank:]]/].map { |r| s.scan(r).join } #=> ["_1", "1", " \v", "1", "é٣  \v", "é", "٣1", "  \v", "é٣_1", "_  \v", "é", "٣_ 1 \v", "é_  \v", "  "]
ascii = (0..127).map(&:chr).join; %w[alnum alpha blank cntrl digit graph lower print punct space upper xdigit word ascii].map { |name| ascii.scan(Regexp.new("[[:#{name}:]]")).size } << ascii.scan(/\p{Punct}/).size #=> [62, 52, 2, 33, 10, 94, 26, 95, 32, 6, 26, 22, 63, 128, 23]
["é a".scan(/\b./), "ab c".scan(/\B./), "" =~ /\B/, "É" =~ /é/i, "ab" =~ /a(?i)B/, "Ab" =~ /a(?i)B/, "c" =~ /a(?i)b|c/, "aB" =~ /(?i)A(?-i)B/, "ab" =~ /(?i:A)b/] #=> [["é", " ", "a"], ["b"], 0, 0, 0, nil, nil, 0, 0]
s = "a-z]^&1\\b"; [/[a-z&&[^b]]/, /[^a-z&&[^b]]/, /[a[0-9]]/, /[\w-]/, /[\]\\]/, /[-a]/, /[a^]/, /[^\W\d]/, /[\s\S]/, /[&]/, /[a-c-z]/, /[\b]/, /[^[^a]]/, /[+--]/].map { |r| s.scan(r).join } #=> ["az", "-]^&1\\b", "a1", "a-z1b", "]\\", "a-", "a^", "azb", "a-z]^&1\\b", "&", "a-zb", "", "a", "-"]
Regexp.new("[\\w-.]").match?("-") #=> !RegexpError: unmatched range specifier in char-class: /[\w-.]/
Regexp.new("[]a]").match?("]") #=> true
["aaa"[/a{2}/], "aaa"[/a{,2}/], "aaa"[/a{2,}/], "aaa"[/a{1,2}?/], "aaa"[/a{2}?/], "aaa"[/a{1,2}+/], "aaa"[/a++a/], "aaa"[/a+?/], "a{"[/a{/], "a{,}"[/a{,}/], "a{x}"[/a{x}/], "aaa"[/(?>a+)a/], "{1"[/{1/]] #=> ["aa", "aa", "aaa", "a", "aa", "aaa", nil, "a", "a{", "a{,}", "a{x}", nil, "{1"]
["abab"[/(ab)\1/], "aa"[/(?<x>a)\k<x>/], "aa"[/(a)\k<-1>/], "(a(b))"[/(?<p>\((?:[^()]|\g<p>)*\))/], "ab"[/a\Kb/], "aab".scan(/\Ga/), "ab"[/(a)?(?(1)b|c)/], "a\r\nb".split(/\R/), "a0"[/(a)\1?0/]] #=> ["abab", "aa", "aa", "(a(b))", "b", ["a", "a"], "ab", ["a", "b"], "a0"]
["ab"[/(?<=a)b/], "cb"[/(?<!a)b/], "ab"[/a(?=b)/], "ab"[/a(?!b)/], "bcd"[/(?<=a|bc)d/], "ab".index(/(?<=a)b/, 1), "ab".index(/\Ab/, 1), "ab".index(/(?<=a|xy)b/, 1), "ab".index(/^(b+)+/, 1), "ab".index(/\b(b+)+/, 1)] #=> ["b", "b", "a", nil, "d", 1, nil, 1, nil, nil]
["A" =~ /\x41/, "A" =~ /\101/, "é" =~ /\u00e9/, "é" =~ /\u{e9}/, "é" =~ /\xC3\xA9/, "\e" =~ /\e/, "\0" =~ /\0/, "\x01" =~ /\cA/, "y" =~ /\y/, "-" =~ /\-/, "\xff".b =~ /[\x80-\xff]/n] #=> [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]
["ab" =~ Regexp.new("a b # comment\n", Regexp::EXTENDED), "a b" =~ /a\ b/x, "a b" =~ /a[ ]b/x, "ab" =~ /a(?#note)b/, "aa"[/a +/x], "#" =~ /[#]/x, "ab" =~ /(?x) a b/] #=> [0, 0, 0, 0, "aa", 0, 0]
[("a" * 5000 + "b") =~ /a*a*b/, ("x," * 5000).split(/\s*,\s*/).size, ("a" * 30 + "!") =~ /\A(\w+\.)*\w+\z/] #=> [0, 5000, nil]
["puppet:///#{"a" * 60}//b" =~ %r{\Apuppet://(([\w-]+\.?)+)?/([^\n/\0]+(/)?)+\z}, "#{"A" * 80}!" =~ /\A(a|a)*\z/i] #=> [nil, nil]
[/(?i)a|b/, /(?i)(?m)a/, /(?i)(?m:a)/, /(?-i)a/i, /(?i:(?m:a))/, /(?i:a)b/, /(?i)(?m:a)b/, /(?i)(?m:a)(b)/, /(?i)/, /(?i)(?=a)b/, /(?i)(?<x>a)/, /(?i)(a)/].map(&:to_s) #=> ["(?i-mx:a|b)", "(?mi-x:a)", "(?mi-x:a)", "(?-mix:a)", "(?i-mx:(?m:a))", "(?-mix:(?i:a)b)", "(?-mix:(?i)(?m:a)b)", "(?-mix:(?i)(?m:a)(b))", "(?i-mx:)", "(?-mix:(?i)(?=a)b)", "(?-mix:(?i)(?<x>a))", "(?i-mx:(a))"]
["\xEF\xBB\xBFa".b.sub(/\A\xEF\xBB\xBF/n, ""), "é".b =~ /\303\251/n, "\xC3".b =~ /[\xC3\xA9]/n, "é" =~ /\xC3\xA9/, /a/n == /a/] #=> ["a", 0, 0, 0, true]
["ab".match(/b/)[-1], "ab".match(/(b)/)[-2], "ab"[/b/, -1], "ab".match(/(?<x>b)/).values_at(-2, -1, :x, 0..2)] #=> [nil, nil, nil, [nil, "b", "b", "b", "b", nil]]
Regexp.new("a", timeout: nil) #=> /a/
