[1_000, 0x1f, 0b11, 0o17, 017, 0d19, -5, 1e3, 1.5e-2, 2**70, 100000000000000000000] #=> [1000, 31, 3, 15, 15, 19, -5, 1000.0, 0.015, 1180591620717411303424, 100000000000000000000]
[-2**2, -2.abs, - 2.abs, +3, ~5, -0.0, 7 - -2] #=> [-4, 2, -2, 3, -6, -0.0, 9]
["a\n\t\s\e\0\x41\101\u00e9\u{1F600 41}\q", 'a\n\'\\', "\xC3\xA9".length, "\C-a\ca\M-a".bytes] #=> ["a\n\t \e\u0000AAé😀Aq", "a\\n'\\", 1, [1, 1, 225]]
[%q(a (b) \) \n), %Q[#{1 + 1}\n], %(x), %q!a\!b!, ?a, ?\n, "a" 'b' "#{3}"] #=> ["a (b) ) \\n", "2\n", "x", "a!b", "a", "\n", "ab3"]
[%w[a b\ c \n], %W[a#{1}b \n], %i[a b], %I[a#{1}], %w()] #=> [["a", "b c", "\\n"], ["a1b", "\n"], [:a, :b], [:a1], []]
[:a, :"a b", :'x#{1}', :"a#{1}", :+, :[]=, :a?, %s(z)] #=> [:a, :"a b", :"x\#{1}", :a1, :+, :[]=, :a?, :z]
@a = 1; $b = 2; "#@a #$b #{} #{nil} #{[1, nil]} #{:s} #{1; 2} #{"#{3}"} # #x" #=> "1 2   [1, nil] s 2 3 # #x"
[/a\/b/.source, %r{a/b}.source, /a#{1 + 1}/ix, /\d\./.source, %r!a\!b!.source, %r{a\}}.source] #=> ["a/b", "a/b", /a2/ix, "\\d\\.", "a!b", "a\\}"]
r = /b/i; /a#{r}/ #=> /a(?i-mx:b)/
{a: 1, "b": 2, "c" => 3, 4 => 5, [1] => 2, nil => 1, 1.0 => 2, true => 3, 1 => 4, "d#{1}": 0} #=> {:a=>1, :b=>2, "c"=>3, 4=>5, [1]=>2, nil=>1, 1.0=>2, true=>3, 1=>4, :d1=>0}
x = 1; def y = 2; {x:, y:} #=> {:x=>1, :y=>2}
h = {a: 1}; {z: 0, **h, a: 2, **{}} #=> {:z=>0, :a=>2}
a = [1, 2]; [0, *a, *nil, *3, *(4..5), *{k: 1}, k: 2] #=> [0, 1, 2, 3, 4, 5, [:k, 1], {:k=>2}]
[(1..2), (1...2), (1..), (..2), ("a".."c").to_a] #=> [1..2, 1...2, 1.., ..2, ["a", "b", "c"]]
1.."a" #=> !ArgumentError: bad value for range
x = <<A + <<-'B'
  one #{1 + 1}\ttab
A
  raw #{x}\n
  B
#=> "  one 2\ttab\n  raw \#{x}\\n\n"
<<~A
    four
      six #{"x\n  y"}

  \ttwo
  #{1} joined \
  line
A
#=> "  four\n    six x\n  y\n\n\ttwo\n1 joined line\n"
<<~A.lines
	tab
        eight
A
#=> ["tab\n", "eight\n"]
[<<A, <<~B.upcase]
A
  # not a comment
B
#=> ["", "# NOT A COMMENT\n"]
# frozen_string_literal: true
["a".frozen?, "a#{1}".frozen?, (+"a").frozen?, %w[a][0].frozen?] #=> [true, false, false, true]
def f = "a"; f << "b"; f #=> "a"
[__FILE__, __LINE__, __method__] #=> ["case.rb", 1, nil]
=begin
ignored
=end
__LINE__ #=> 4
x = 5; items = {"k" => 1}; [(x -1), (x *2), (x /2), (x %2), (x <<1), (x &4), (items ['k']), (x +1)] #=> [4, 10, 2, 1, 10, 4, 1, 6]
def x(a = 0) = a; [(x -1), (x [1]), (x *[2])] #=> [-1, [1], 2]
total = 9; [1].map { |n| total /n + total -n } #=> [17]
a = 1; b = 2; true ? a :b #=> 1
é = 1; "#{é}" #=> "1"
"\xZZ" #=> !SyntaxError
1 + #=> !SyntaxError
def (; end #=> !SyntaxError
[[1,2,3]].map { _3 } + [0xffr, 042r] #=> [3, (255/1), (34/1)]
2.times.map { |i| /#{i}/o.source } #=> ["0", "0"]
