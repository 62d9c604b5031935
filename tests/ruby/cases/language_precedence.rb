def f(*a) = [a, block_given?]; def g(*a) = block_given?; a = f g do end; b = f g { }; [a, b] #=> [[[false], true], [[true], false]]
def f(*a) = [a, block_given?]; def g(*a) = block_given?; f g 1 do end #=> [[false], true]
def f(*a) = [a, block_given?]; f [1].map do |x| x end.size #=> 2
def f(*a) = [a.size, block_given?]; f :a, b: lambda { 1 } do end #=> [2, true]
def f(*a) = [a.size, block_given?]; f -> do 1 end #=> [1, false]
def f(*a) = [a, block_given?]; x = 1; f x do end #=> [[1], true]
def f(*a) = [a, block_given?]; def m; return f 1 do end; end; m #=> [[1], true]
def f(a) = a; f (1 + 2) * 3 #=> 9
def f(*a) = a; f (1), 2 #=> [1, 2]
def f(a) = [a]; f (1).succ #=> [2]
def f(*a) = a; [(f ()), (f !true), (f -1), (f - [1]), (f ? 1 : 2), (f :a), (f ::String), (f /a/), (f %w[a])] #=> [[nil], [false], [-1], [], 1, [:a], [String], [/a/], [["a"]]]
[(not 1 == 2), (!1 == 2), (not true and false), (not true or true), (!nil.nil?)] #=> [true, false, false, true, false]
x = 1; [(defined? x && y), (defined?(y) && 1), (defined? y and 1), (defined?(x) ? 1 : 2), (defined? y ? 1 : 2), (!defined? y), (defined?(x).nil?), (defined?(y) || 5), (defined?(x) == "local-variable")] #=> ["expression", nil, nil, 1, "expression", true, false, 5, true]
@a = 1; [(defined? @a and @a == 1), (defined?(@b) and @b), (defined? @b or 2), (defined? (@b) && 1), (not defined? @b), (defined?(@a) && !@a.nil?)] #=> [true, nil, 2, "expression", true, true]
a = true and false; b = false or true; c = (true or false and false); [a, b, c, true || false && false] #=> [true, false, false, true]
true && x = 5; nil || y = 1 + 2; z = 1 + w = 2 + 3; [x, y, z, w] #=> [5, 3, 6, 5]
[1 + 2 * 3 ** 2, 2 ** 3 ** 2, 2 ** -1.0, -2 ** 2, 7 - 2 - 1, 1 << 2 + 1, 1 | 2 & 3, 1 ^ 3 | 4, 6 & 3 == 2, 1 < 2 == true, 8 / 2 / 2, 7 % 4 * 2, -7 / 2] #=> [19, 512, 0.5, -4, 4, 8, 3, 6, true, true, 2, 6, -4]
x = 3; [-x ** 2, -x.abs, -x + 1, !x.nil?, ~x + 1, - x * 2, -3.abs ** 2, -1.5.abs, +x, --x] #=> [-9, -3, -2, true, -3, -6, 9, 1.5, 3, 3]
[(1..2 + 1), (1 + 1..3), (1..2).to_a, (nil || 1..2), (true ? 1..2 : 3), (1..-1)] #=> [1..3, 2..3, [1, 2], 1..2, 1..2, 1..-1]
[(true ? 1 : false ? 2 : 3), (false ? 1 : false ? 2 : 3), (nil || true ? 1 : 2), (true ? false ? 1 : 2 : 3), (1.nil? ? "a":"b"), (true ? :a : :b)] #=> [1, 3, 1, 2, "b", :a]
true ? a = 1 : b = 2; false ? c = 1 : d = 2; [a, b, c, d] #=> [1, nil, nil, 2]
a = b = 1; a += b += 2; [a, b] #=> [4, 3]
a = raise rescue 1; b, c = raise rescue [2, 3]; d = 0; d += raise rescue 4; [a, b, c, d] #=> [1, 2, 3, 4]
a = b = 1, 2; c, d = e = 3, 4; [a, b, c, d, e] #=> [[1, 2], 1, 3, 4, 3]
r = []; r << 1 if false unless false; r << 2 while r.empty? if true; r << 3 rescue 0 if true; r #=> [2, 3]
h = {"a" => 1}; h.key? "b" or h.key? "a" #=> true
h = {true => 1}; h.key? "b" == "b" && true #=> true
"a".is_a? String ? Integer : String #=> false
def f = yield[0]; def g = (yield [1]); def h = (yield -1); [f { [5] }, g { _1 }, h { _1 }] #=> [5, [1], -1]
def f(x); return -1 if x == 1; return [x] if x == 2; return (1 + 2) * 3 if x == 3; return x ? :a : :b; end; (1..4).map { f(_1) } #=> [-1, [2], 9, :a]
[1, 2]
  .map { _1 + 1 } # why
  # more
  &.sum.
  succ #=> 6
x = 1 +
  2 \
  + 3
y = 1
  + 2
[x, y] #=> [6, 1]
x = "a" \
    "b#{1}" \
    'c'
#=> "ab1c"
x = if false then 1
    else 2 end + 1
#=> 3
[{a: 1}.size, {if: 1, class: 2, "a-b": 3, a?: 4, B: 5}, {:a=>1, :b? =>2}] #=> [1, {:if=>1, :class=>2, :"a-b"=>3, :a?=>4, :B=>5}, {:a=>1, :b?=>2}]
def f(**k) = k; x = 2; [(f a: 1, b: x ? 1 : 2), (f if: true), (f "a" => 1), (f a:
  3)] #=> [{:a=>1, :b=>1}, {:if=>true}, {"a"=>1}, {:a=>3}]
o = Struct.new(:end, :class_, :if).new(1, 2, 3); [o.end, o.if, o::end, Integer::sqrt(4)] #=> [1, 3, 1, 2]
def Foo(a = 1) = a; Foo = 2; [Foo, Foo(), (Foo 3)] #=> [2, 1, 3]
a = [1, 2]; [a.size - 1, a.size-1, a.first+1, a[0] -1, a[0]*2] rescue $!.class #=> [1, 1, 2, 0, 2]
a = [1, 2]; i = 1; [a[i -1], a[i-1], a[-i], a [i], (i <2), (i <<1), (i **2), (i ?1:2)] #=> [1, 1, 2, 2, true, 2, 1, 1]
x = 4; y = 2; z = x /y; w = x /y; [z, w] #=> [2, 2]
x = 7; "#{x %3} #{x /2}" #=> "1 3"
def f(v, n) = v *n; def g(v, n) = v %n; [f(2, 3), g("%s", 1), [4].map { |k| k /2 }] #=> [6, "1", [2]]
h = {a: 1}; h.each do |k, v| h = v end; h #=> 1
i = 0; while [1].any? { i < 2 } do i += 1 end; i #=> 2
def f = 1; f = f; g = (g || 2); [f, g, f()] #=> [nil, 2, 1]
v = 1 if v.nil?; v #=> 1
p = 1; puts = 2; [p + puts, p -1] #=> [3, 0]
case 1 when 0; :a when 1 then :b; else :c; end #=> :b
x = case when true then 1 end.succ; y = begin 1 end.succ; z = [1].each do end.size; [x, y, z] #=> [2, 2, 1]
"%s-%s" % [1, 2] + "a" * 2 << "b" #=> "1-2aab"
["a"=~/a/, "a" !~ /b/, 1<=>2, 1.0e1.to_i] #=> [0, true, -1, 10]
@h = {"k" => 1}; [@h ["k"]] rescue 0 #=> [1]
"#{{a: 1}[:a]} #{"}"} #{[1].map { |x| "#{x}" }.join} #{x = 1 # note
}" #=> "1 } 1 1"
/a # no #{1}
 b/x.match?("ab") #=> true
[?a == "a", (true ? ?a : ?b), :a.then { |s| s ? 1:0 }] rescue 0 #=> [true, "a", 1]
def f(a) = a; f <<A.size + 1
ab
A
#=> 4
def f(*a) = a; f(1, <<A, 2,
x
A
  3) #=> [1, "x\n", 2, 3]
alias $new $old; $old = 1; $new #=> 1
1.times do; end; ;; 2 #=> 2
[(not (true) || true), (not (nil).nil?), (not (false) ? 1 : 2), (not ([1])[0]), (not(true) || 1), (not (true) and 1), (not (1) == 2), (not (true) || false || true)] #=> [false, false, false, false, 1, false, true, false]
x=1; [(not x ? 1 : nil), (not x.nil?), (not x == 2), (defined? x ? 1 : 2), (defined? (x).zork), (not defined? (zork) && 1), (not defined?(zork) && 1)] #=> [false, true, true, "expression", nil, false, true]
a=:k; [:k==a, :k!=a, {:a==>1}, :k===a] #=> [true, false, {:a==>1}, true]
a, b = raise rescue [1,2]; [a,b] #=> [1, 2]
a, b = 1, raise rescue [3,2]; [a,b] #=> [3, 2]
(a, b) = [1,2]; (c, d), = [[3,4]]; (*e) = 1,2; r=[]; for (i,j) in [[5,6]] do r=[i,j] end; [a,b,c,d,e,r] #=> [1, 2, 3, 4, [1, 2], [5, 6]]
def f; return +1; end; f #=> 1
def f; return(1) + 2; end; f #=> 3
def f; return[1]; end; f #=> [1]
def f; return-1; end; f #=> -1
def f; return(1 == 2) ? 3 : 4; end; f #=> 4
def f; return("a").size; end; f #=> 1
def f; return(1 == 2) || 5; end; f #=> 5
[1].map { next -1 } + [1].map { next (1)+2 } + [1].map { next(1)+2 } + [[1].each { break -1 }] #=> [-1, 3, 3, -1]
