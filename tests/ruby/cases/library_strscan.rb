s = StringScanner.new("ab 12 é!"); [s.scan(/\d/), s.scan(/\w+/), s.pos, s.skip(/\s+/), s.check(/\d+/), s.match?(/\d/), s.scan("12"), s.peek(3), s.scan_until(/é/), s.pos, s.charpos, s.pre_match, s.post_match, s.rest, s.rest_size, s.getch, s.eos?, s.getch] #=> [nil, "ab", 2, 1, "12", 1, "12", " é", " é", 8, 7, "ab 12 ", "!", "!", 1, "!", true, nil]
s = StringScanner.new("k=v;x"); [s.matched?, s.matched, s[0], s.scan(/(?<k>\w)=(?<v>\w)/), s[1], s[:v], s.captures, s.matched_size, s.size, s.values_at(2), s.unscan.pos, s.exist?(/;/), s.check_until(/;/), s.skip_until(/;/), s.matched] #=> [false, nil, nil, "k=v", "k", "v", ["k", "v"], 3, 3, ["v"], 0, 4, "k=v;", 4, ";"]
s = StringScanner.new("ab\ncd"); s.getch; [s.bol?, s.scan(/^b/), s.scan(/\A\n/), s.bol?, s.terminate.rest?, s.reset.pos] #=> [false, "b", "\n", true, false, 0]
s = StringScanner.new(+"éa"); s << "b"; s.pos = 2; r = [s.rest, s.string]; s.string = "z"; r << s.rest #=> ["ab", "éab", "z"]
"x" =~ /x/; StringScanner.new("a").scan(/a/); $~[0] #=> "x"
StringScanner.new("a").pos = 5 #=> !RangeError: index out of range
StringScanner.new(nil) #=> !TypeError: no implicit conversion of nil into String
