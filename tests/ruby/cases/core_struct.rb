Point = Struct.new(:x, :y); p = Point.new(1); p.y = 2; [p, p.to_a, p.to_h, p[0], p[:y], p["x"], p[-1], p.members, Point.members, p.size, p == Point.new(1, 2), p.eql?(Point[1, 2]), p.each.to_a, p.each_pair.to_a, p.sum, p.values_at(1), p.to_s] #=> [#<struct Point x=1, y=2>, [1, 2], {:x=>1, :y=>2}, 1, 2, 1, 2, [:x, :y], [:x, :y], 2, true, true, [1, 2], [[:x, 1], [:y, 2]], 3, [2], "#<struct Point x=1, y=2>"]
s = Struct.new(:a) { def twice = a * 2 }; v = s.new(2); w = v.dup; w[:a] = 3; [v, v.twice, w.a, v == w, { v => 1 }[s.new(2)], s.new(a: 5).a, s.new({ a: 5 }).a, s.superclass, s.new([1]).dig(:a, 0)] #=> [#<struct a=2>, 4, 3, false, 1, 5, {:a=>5}, Struct, 1]
s = Struct.new(:a, :b, keyword_init: true); [s.new(a: 1), s.new.to_a, s.keyword_init?] #=> [#<struct a=1, b=nil>, [nil, nil], true]
Struct.new(:a, keyword_init: true).new(c: 1) #=> !ArgumentError: unknown keywords: c
Struct.new(:a).new(1, 2) #=> !ArgumentError: struct size differs
Struct.new(:a).new[:b] #=> !NameError: no member 'b' in struct
Struct.new(:a).new[1] #=> !IndexError: offset 1 too large for struct(size:1)
Struct.new(:a, :a) #=> !ArgumentError: duplicate member: a
Struct.new(:a).new.freeze.tap { |s| (s.a = 1) rescue break $!.class } #=> FrozenError
class Pair < Struct.new(:a, :b); def initialize(a, b = 9) = super; end; a, b = *Pair.new(1); [Pair.new(1), a, b] #=> [#<struct Pair a=1, b=9>, 1, 9]
case Struct.new(:a, :b).new(1, 2); in { a:, b: 2 } then a; end #=> 1
Size = Data.define(:w, :h) { def area = w * h }; s = Size.new(2, 3); [s, s.area, s.with(h: 4), s.to_h, s == Size.new(w: 2, h: 3), s.frozen?, Size.members, s.respond_to?(:w=)] #=> [#<data Size w=2, h=3>, 6, #<data Size w=2, h=4>, {:w=>2, :h=>3}, true, true, [:w, :h], false]
Data.define(:a, :b).new(1) #=> !ArgumentError: missing keyword: :b
Data.define(:a).new(a: 1, c: 2) #=> !ArgumentError: unknown keyword: :c
Data.define(:a).new(1, 2) #=> !ArgumentError: wrong number of arguments (given 2, expected 0..1)
[Struct.new(:a).allocate.to_a, Data.define(:a).allocate.a] #=> [[nil], nil]
