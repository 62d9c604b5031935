[(1 if 0), (1 if ""), (1 if nil), (1 unless false), (if false then 1 elsif nil then 2 else 3 end)] #=> [1, 1, nil, 1, 3]
[nil || 1, false && 1, 0 && 2, nil && 1, (not 1), !nil, (1 and 2), (nil or false), 1 != 2] #=> [1, false, 2, nil, false, true, 2, false, true]
x = (y = 1 if false); [x, y] #=> [nil, nil]
r = []; f = ->(v) { r << v; v }; [f.(1), (f.(2) if f.(3)), [4].each { f.(_1) }, f.(5)]; r #=> [1, 3, 2, 4, 5]
x = 1; [x, x += 1, x, x + (x = 10)] #=> [1, 2, 2, 12]
[1, "a", :b, nil, 2.5, [1], 7].map { |v| case v when 1, 2 then :n when /a/ then $~[0] when :b, nil then :s when Float then :f when *[[1], 9] then :l else :e end } #=> [:n, "a", :s, :s, :f, :l, :e]
case when false then 1 when nil, 2 then 2 end #=> 2
case 5 when 1..3 then :low when ->(v) { v > 4 } then :high end #=> :high
def f(x) = if x == 1 then :a elsif [x].any? { _1 == 2 } then :b elsif (y = x) == 3 then y else :d end; (1..4).map { f(_1) } #=> [:a, :b, 3, :d]
i = 0; r = []; while i < 5; i += 1; next if i == 2; break if i == 4; r << i; end; r #=> [1, 3]
i = 0; i += 1 until i > 3; i #=> 4
i = 9; begin i += 1 end while i < 3; i #=> 10
[while true do break 1, 2 end, (until true do end), loop { break 3 }] #=> [[1, 2], nil, 3]
r = []; for a, b in [[1, 2], [3, 4]] do r << a + b; c = 1 end; [r, a, c] #=> [[3, 7], 3, 1]
for i in 1..9 do next if i < 3; break i end #=> 3
r = []; [1, 2].each { |x| r << x; redo if r.size == 1 }; r #=> [1, 1, 2]
def f; [1, 2].each { |x| [3].each { |y| return x, y } }; 0; end; f #=> [1, 3]
[[1, 2].each { |x| break x * 10 }, [1, 2].map { |x| next 0 if x == 1; x }] #=> [10, [0, 2]]
def f = proc { return 1 }; f.call #=> !LocalJumpError: unexpected return
def f = proc { break 1 }; f.call #=> !LocalJumpError: break from proc-closure
def f; l = -> { [1].each { return 5 }; 6 }; l.call + 1; end; [f, lambda { break 2 }.call] #=> [6, 2]
e = [1, 2].each; r = []; loop { r << e.next }; r #=> [1, 2]
[catch(:a) { catch(:b) { throw :a, 1 }; 2 }, catch { |t| throw t }, catch(:x) { 3 }] #=> [1, nil, 3]
throw :nope #=> !UncaughtThrowError: uncaught throw :nope
r = []; begin; r << 1; raise "x"; rescue TypeError; r << 0; rescue ArgumentError, RuntimeError => e; r << e.message; else r << 3; ensure r << 4; end; r #=> [1, "x", 4]
def f; 1; rescue; 2; else 3; ensure 4; end; f #=> 3
def f; raise "a"; ensure return 2; end; f #=> 2
n = 0; begin; n += 1; raise "x" if n < 3; n; rescue; retry; end #=> 3
r = []; i = 0; while i < 4; i += 1; t = 0; begin; t += 1; next if i == 1; break if i == 3; raise "x" if t < 2; r << [i, t]; rescue; retry; end; end; r #=> [[2, 2]]
r = []; [1].each do |x| raise "a"; rescue => e; r << e; ensure r << x end; r #=> [#<RuntimeError: a>, 1]
x = (raise "a" rescue 5); y = Integer("z") rescue 6; [x, y, $!] #=> [5, 6, nil]
begin; raise Exception, "e"; rescue => e; 1; end #=> !Exception: e
begin; begin; raise "a"; rescue; raise TypeError, "b"; end; rescue => e; [e.cause, e.backtrace[0][/.*:\d+/]]; end #=> [#<RuntimeError: a>, "case.rb:1"]
begin; begin; raise "a"; rescue; raise; end; rescue => @e; [@e, $!, @e.cause]; end #=> [#<RuntimeError: a>, #<RuntimeError: a>, nil]
begin; raise "a"; rescue *[TypeError, RuntimeError]; :ok; end #=> :ok
begin; raise "a"; rescue 1; end #=> !TypeError: class or module required for rescue clause
class E < StandardError; def initialize(a = "dflt", b: 1) = super("#{a}#{b}"); end; [(raise E rescue $!), (raise E, "x" rescue $!), (raise E, b: 2 rescue $!), (raise E.new("y"), "z" rescue $!)] #=> [#<E: dflt1>, #<E: x1>, #<E: {:b=>2}1>, #<E: z>]
class E < StandardError; def message = "own"; end; raise E #=> !E: own
raise 1 #=> !TypeError: exception class/object expected
(raise rescue $!.class) #=> RuntimeError
(raise ArgumentError, "m", ["a:1"] rescue [$!.backtrace, $!.full_message(highlight: false)]) #=> [["a:1"], "a:1: m (ArgumentError)\n"]
begin; raise "a"; rescue; (raise "b", cause: nil rescue $!.cause); end #=> nil
def a = b
def b = [1].each { raise "x" }
(a rescue $!.backtrace.grep(/case.rb/).grep_v(/each|main/)) #=> ["case.rb:2:in `block in b'", "case.rb:2:in `b'", "case.rb:1:in `a'"]
[({}.fetch(:k) rescue $!.key), (nil.foo rescue [$!.name, $!.receiver]), (zork rescue $!.class), Errno::ENOENT.new("f").message, Errno::EACCES::Errno] #=> [:k, [:foo, nil], NameError, "No such file or directory - f", 13]
begin; exit 3; rescue SystemExit => e; [e.status, e.success?]; end #=> [3, false]
a, b = 1, 2; a, b = b, a; c, (d, *e), f = 1, [2, 3, 4]; *g, h = 1, 2; i, *j, k = 1; l, = [5, 6]; m = *nil; [a, b, c, d, e, f, g, h, i, j, k, l, m] #=> [2, 1, 1, 2, [3, 4], nil, [1], 2, 1, [], nil, 5, []]
h = {}; o = Struct.new(:v).new; h[:a], o.v, @x, $y = 1, 2, 3, 4; [h, o.v, @x, $y, (a, b = 7)] #=> [{:a=>1}, 2, 3, 4, 7]
h = Hash.new(0); h[:a] += 2; h[:b] ||= 5; x ||= 1; x &&= x + 1; y &&= 1; @z ||= []; @z <<= 1; K ||= 3; [h, x, y, @z, K] #=> [{:a=>2}, 2, nil, [1], 3]
o = Object.new; def o.v=(x); 9; end; n = nil; [(o.v = 1), n&.a, (n&.a = 1), (n&.a += 1), 1&.succ, n&.a(raise)] #=> [1, nil, nil, nil, 2, nil]
a = [1, 2, 3]; i = [0, 2]; a[*i] = 9; a[0, 1] += [4]; a #=> [9, 4, 3]
x = 1; @a = nil; [defined?(x), defined?(y), defined?(puts), defined?(@a), defined?(@b), defined?(String), defined?(Nope), defined?(File::Stat), defined?(Nope::A), defined?($nope), defined?(yield), defined?(super)] #=> ["local-variable", nil, "method", "instance-variable", nil, "constant", nil, "constant", nil, nil, nil, nil]
[defined?(nil), defined?(self), defined?(true), defined?(1), defined?(z = 1), defined?(1 + 1), defined?("a".nope), defined?("a".size), defined?(nope.size), defined?(a && b), defined?($1), defined?(puts(nope))] #=> ["nil", "self", "true", "expression", "assignment", "method", nil, "method", nil, "expression", nil, nil]
"ab12" =~ /([a-z]+)(\d)/; [$~[0], $1, $2, $3, $`, $', $&, $+] #=> ["ab1", "ab", "1", nil, "", "2", "ab1", "1"]
def m = "zz" =~ /(z)/; "a" =~ /(a)/; m; $1 #=> "a"
if /(?<year>\d+)-(?<mon>\d+)?/ =~ "2024-" then [year, mon] end #=> ["2024", nil]
[1, [1, 2, 3], {a: 1, b: 2}, "s", nil, [], {}].map { |v| case v; in Integer => n if n > 0 then n; in [a, *r] then [a, r]; in {a: 1 | 2, **rest} then rest; in String | nil then :sn; in [] then :e; in {} then :h; end } #=> [1, [1, [2, 3]], {:b=>2}, :sn, :sn, :e, :h]
x = 2; case [1, 2, [3, {k: "v"}]]; in [_, ^x, [Integer, {k:}]] then k; end #=> "v"
case [1, "a", :b, 2]; in [*pre, String => s, Symbol, *post] then [pre, s, post]; end #=> [[1], "a", [2]]
P = Struct.new(:x, :y); [(P.new(1, 2) in P[a, b]), (P.new(1, 2) in {x: 2..}), ({a: 1, b: 2} in {a: 1, **nil}), a] #=> [true, false, false, 1]
{n: 1} => {n:}; n #=> 1
begin; case 5; in String then 1; end; rescue => e; e.class; end #=> NoMatchingPatternError
break #=> !SyntaxError
def f; X = 1; end #=> !SyntaxError
