def m; $1; end; "a" =~ /(a)/; m #=> nil
def m(s); s.split(/,/); s.end_with?("x"); s.lines; end; "a" =~ /(a)/; m("x,y"); $1 #=> "a"
def m; yield; end; "a" =~ /(a)/; m { "b" =~ /(b)/ }; $1 #=> "b"
def m; "z"[0]; yield; end; "a" =~ /(a)/; m { "b" =~ /(b)/ }; $1 #=> "b"
def m; "z" =~ /(z)/; yield; end; "a" =~ /(a)/; m { $1 } #=> "a"
def m; "z" =~ /(z)/; yield; $1; end; m { "b" =~ /(b)/ } #=> "z"
def m(h); h[:a]; yield; end; r=nil; m({}) { "b" =~ /(b)/ }; $1 #=> "b"
def m(s) = s.public_send(:=~, /(z)/); "a" =~ /(a)/; m("z"); $1 #=> "a"
def mk = ->(s){ s =~ /(z)/ }; l = mk; "a" =~ /(a)/; l.("z"); $1 #=> "a"
def mk = proc{ |s| s =~ /(z)/ }; l = mk; "a" =~ /(a)/; ["z"].each(&l); $1 #=> "a"
"a" =~ /(a)/; Pathname.new("/x") + "y"; $1 #=> "a"
"a" =~ /(a)/; IPAddr.new("1.2.3.4").to_s; URI("http://a"); $1 #=> "a"
"a" =~ /(a)/; Set[1].each { "b" =~ /(b)/ }; $1 #=> "b"
"a" =~ /(a)/; "x".grapheme_clusters; $1 #=> "a"
"ab".gsub(/(a)|(b)/) { $2 ? "B" : "A" } #=> "AB"
"a" =~ /(a)/; "a".match?(/b/); $1 #=> "a"
"ab" =~ /(a)(b)/; "#{$1.sub(/a/,'x')}#{$2}" #=> "x"
"a"=~/(a)/; [eval("$1"), binding.eval("$1"), [1].map { $1 }, defined?($1), Regexp.last_match(1)] #=> ["a", "a", ["a"], "global-variable", "a"]
def m; eval("'b'=~/(b)/"); $1; end; m #=> "b"
class A; "a"=~/(a)/; X=$1; end; [A::X,$1] #=> ["a", nil]
def m(s) = case s when /(a)/ then [1].map { $1 } end; m("a") #=> ["a"]
def m(s) = s.gsub(/(a)/) { n($1) + $1 }; def n(s) = s.sub(/(.)/,'<\1>'); m("aa") #=> "<a>a<a>a"
def m(s, r) = s[r] && $1; m("a", /(a)/) #=> "a"
def m(l) = l.grep(/(a)/) { $1 }; m(["a"]) #=> ["a"]
def m(s) = (s in /(a)/) && $1; m("a") #=> "a"
def m(s, d = (s =~ /(a)/; $1)) = d; m("a") #=> "a"
def m(s) = s.then { |x| /(?<k>a)/ =~ x; k }; m("a") #=> "a"
Pathname("/a/b").sub(/(b)/) { $1.upcase }.to_s #=> "/a/B"
class C; include Enumerable; def each; "own" =~ /(own)/; yield "a1"; $seen = $1; end; end; [C.new.grep(/(\d)/) { $1 }, $seen] #=> [["1"], "own"]
def pair; "own" =~ /(own)/; yield 1; yield $1; end; e = to_enum(:pair); "a" =~ /(a)/; [e.next, $1, "b" =~ /(b)/, e.next, $1, e.rewind.next, $1] #=> [1, "a", 0, "own", "b", 1, "b"]
