def f(a, b = a + 1, *c, d, e: 5, g:, **h, &i) = [a, b, c, d, e, g, h, i&.call]; [f(1, 2, g: 0), f(1, 2, 3, 4, g: 0, z: 1) { 9 }] #=> [[1, 2, [], 2, 5, 0, {}, nil], [1, 2, [3], 4, 5, 0, {:z=>1}, 9]]
def f(a, b = 2) = 0; f #=> !ArgumentError: wrong number of arguments (given 0, expected 1..2)
def f(a, *b) = 0; f #=> !ArgumentError: wrong number of arguments (given 0, expected 1+)
def f(a:, b:) = 0; f #=> !ArgumentError: missing keywords: :a, :b
def f(a: 1) = 0; f(z: 1, y: 2) #=> !ArgumentError: unknown keywords: :z, :y
def f(a: 1) = 0; f({a: 1}) #=> !ArgumentError: wrong number of arguments (given 1, expected 0)
def f(h) = h; def g(*a) = a; [f(a: 1), g(1, a: 1), g(**{}), g("k" => 1)] #=> [{:a=>1}, [1, {:a=>1}], [], [{"k"=>1}]]
def f(h = {}, k: 0) = [h, k]; [f({k: 1}), f(k: 1)] #=> [[{:k=>1}, 0], [{}, 1]]
def t(a, k: 0) = [a, k, block_given?]; def f(...) = t(...); def g(*, **, &) = t(*, **, &); [f(1, k: 2) {}, g(1)] #=> [[1, 2, true], [1, 0, false]]
def t(a, k: 0) = [a, k]; def f(*a) = t(*a); f(1, k: 2) #=> !ArgumentError: wrong number of arguments (given 2, expected 1)
class A; def t(a, k: 0) = [a, k]; ruby2_keywords def f(*a) = t(*a); end; A.new.f(1, k: 2) #=> [1, 2]
def f((a, (b, c)), d) = [a, b, c, d]; f([1, [2, 3]], 4) #=> [1, 2, 3, 4]
def y(*a) = yield(*a); [y([1, 2]) { |a| a }, y([1, 2]) { |a, b| b }, y([1, 2]) { |a,| a }, y(1, 2) { |a| a }, y([1, 2]) { |*a| a }, y([1, 2]) { |a, *b| b }, y { |a, b = 3| [a, b] }, y([1, [2, 3]]) { |a, (b, c)| c }, y([1, 2]) { |a = 5| a }, y([1, 2]) { |a, k: 1| a }] #=> [[1, 2], 2, 1, 1, [[1, 2]], [2], [nil, 3], 3, [1, 2], [1, 2]]
def y = yield(1, k: 2); [y { |a, k:| k }, y { |a, h| h }, y { |*a| a }] #=> [2, {:k=>2}, [1, {:k=>2}]]
def y = yield; y #=> !LocalJumpError: no block given (yield)
[[1, 2].map { _1 * 2 }, [[1, 2]].map { _1 + _2 }, [[1, 2]].map { _1 }] #=> [[2, 4], [3], [[1, 2]]]
x = 1; y = 1; [5].each { |x; y| y = 2; z = 3 }; [x, y, defined?(z)] #=> [1, 1, nil]
(1..3).map { |i| v = i; -> { v += 1 } }.each(&:call).map(&:call) #=> [3, 4, 5]
->(a, b) {}.call([1, 2]) #=> !ArgumentError: wrong number of arguments (given 1, expected 2)
[->(a, b = 1) { [a, b] }.([1, 2]), proc { |a, b| [a, b] }.(1), lambda { |*a, k: 1, &b| [a, k, b.()] }.(1, k: 2) { 3 }] #=> [[[1, 2], 1], [1, nil], [[1], 2, 3]]
[proc {}, proc { |a| }, proc { |a, b = 1| }, proc { |*a| }, proc { |a = 1| }, ->(a = 1) {}, ->(a, k:) {}, ->(k: 1) {}, :a.to_proc].map(&:arity) #=> [0, 1, 1, -1, 0, -1, 2, -1, -2]
def f(a, b = 1, *c, d:, e: 1, **g, &h); end; [method(:f).parameters, method(:f).arity, proc { |a, b| }.parameters] #=> [[[:req, :a], [:opt, :b], [:rest, :c], [:keyreq, :d], [:key, :e], [:keyrest, :g], [:block, :h]], -3, [[:opt, :a], [:opt, :b]]]
add = ->(a, b) { a + b }; [add.curry[1][2], (add >> :succ.to_proc).(1, 2), (add.curry[1] << ->(x) { x * 2 }).(4), add.lambda?] #=> [3, 4, 9, true]
def d(x) = x * 2; [[1].map(&method(:d)), 2.method(:+).call(3), String.instance_method(:upcase).bind("a").call, method(:d).owner] #=> [[2], 5, "A", Object]
[1].each(&1) #=> !TypeError: wrong argument type Integer (expected Proc)
nil.foo #=> !NoMethodError: undefined method `foo' for nil
Object.new.instance_eval { zork } #=> !NameError: undefined local variable or method `zork' for an instance of Object
String.zork(1) #=> !NoMethodError: undefined method `zork' for class String
"a".size(1) #=> !ArgumentError: wrong number of arguments (given 1, expected 0)
class A; private def p1 = 1; protected def p2 = 2; def t(o) = [self.p1, o.p2]; end; [A.new.t(A.new), (A.new.p1 rescue $!.message), (A.new.p2 rescue $!.message), A.new.send(:p1), (A.new.public_send(:p1) rescue 0)] #=> [[1, 2], "private method `p1' called for an instance of A", "protected method `p2' called for an instance of A", 1, 0]
class A; private; attr_accessor :a; def b; end; public; def c; end; end; [A.instance_methods(false), A.private_instance_methods(false).sort, A.new.respond_to?(:b), A.new.respond_to?(:b, true)] #=> [[:c], [:a, :a=, :b], false, true]
class A; def method_missing(n, *a, **k, &b) = n == :x ? [a, k] : super; def respond_to_missing?(n, p = false) = n == :x; end; a = A.new; [a.x(1, k: 2), a.respond_to?(:x), a.method(:x).call, (a.y rescue $!.message)] #=> [[[1], {:k=>2}], true, [[], {}], "undefined method `y' for an instance of A"]
class A; def f(a, b = 2, k: 3) = [a, b, k, (yield if block_given?)]; end; class B < A; def f(a, b = 5, k: 6); a = 0; [super, super(1), super(1) { 8 }]; end; end; B.new.f(1) { 7 } #=> [[0, 5, 6, 7], [1, 2, 3, 7], [1, 2, 3, 8]]
class A; def f = super; end; A.new.f #=> !NoMethodError: super: no superclass method `f' for an instance of A
module M; def f = [:m] + super; end; module P; def f = [:p] + super; end; class Z; def f = [:z]; end; class A < Z; include M; prepend P; def f = [:a] + super; end; [A.new.f, A.ancestors.first(4)] #=> [[:p, :a, :m, :z], [P, A, M, Z]]
module M; end; module N; include M; end; module O; end; class A; include M; include N, O; end; class B < A; include M; end; B.ancestors.first(5) #=> [B, A, N, O, M]
module M; end; class A; include M; end; a = A.new; x = a.respond_to?(:f); module M; def f = 1; end; y = a.f; class A; def f = 2; end; z = a.f; def a.f = 3; [x, y, z, a.f, a.singleton_methods] #=> [false, 1, 2, 3, [:f]]
$r = []; module M; def self.included(b) = ($r << b; b.extend(C)); def self.extended(b) = $r << :e; module C; def c = 1; end; end; class A; def self.inherited(k) = $r << k.name; def self.method_added(n) = $r << n; include M; def x; end; end; class B < A; end; Object.new.extend(M); [$r, B.c] #=> [[A, :x, "B", :e], 1]
class A; class << self; attr_accessor :v; def w = v + 1; private def h; end; end; self.v = 1; end; class B < A; end; [A.w, B.v, A.singleton_class, A.respond_to?(:h)] #=> [2, nil, #<Class:A>, false]
module M; module_function; def a = 1; end; module N; extend self; def b = 2; end; [M.a, N.b, M.private_instance_methods] #=> [1, 2, [:a]]
X = 0; module M; X = 1; class A; def x = X; def n = Module.nesting; end; end; class M::B; def x = X; end; [M::A.new.x, M::B.new.x, M::A.new.n, ::X, M.const_get(:X), Object.const_get("M::A"), M.constants.sort, M.const_defined?(:String)] #=> [1, 0, [M::A, M], 0, 1, M::A, [:A, :B, :X], true]
class A; K = 1; def self.k = K; class << self; def j = K; end; end; class B < A; def k = K; end; x = B.new.k; B::K = 2; [x, B.new.k, B.k, A.j] #=> [1, 2, 1, 1]
module M; def self.const_missing(n) = n; end; [M::Z, (Zork rescue $!.message), (String::Array rescue $!.message)] #=> [:Z, "uninitialized constant Zork", "uninitialized constant String::Array"]
module M; X = 1; private_constant :X; end; M::X #=> !NameError: private constant M::X referenced
class A; @@n = 0; def self.i = @@n += 1; end; class B < A; def n = @@n; def m = (@@m ||= 4); end; A.i; B.i; [B.new.n, B.new.m, A.class_variable_get(:@@n)] #=> [2, 4, 2]
class A; end; class A < String; end #=> !TypeError: superclass mismatch for class A
X = 1; begin; class X; end; rescue TypeError; :refused; end #=> :refused
k = Class.new(Array) { def two = size * 2 }; n = k.name; K = k; [n, k.name, k.new([1]).two, k.superclass, K.new.class] #=> [nil, "K", 2, Array, K]
class A; [:a, :b].each { |n| define_method(n) { |x = 1, &b| return [n, x, self.class, b&.call] } }; end; [A.new.a, A.new.b(2) { 3 }, (A.new.a(1, 2) rescue $!.message)] #=> [[:a, 1, A, nil], [:b, 2, A, 3], "wrong number of arguments (given 2, expected 0..1)"]
class A; def f = 1; end; class B < A; define_method(:f) { super() + 1 }; end; B.new.f #=> 2
class A; def f = 1; alias g f; alias_method :h, :f; def f = 2; undef h; end; class B < A; def f = 3; remove_method :f; end; [B.new.f, B.new.g, B.new.respond_to?(:h)] #=> [2, 1, false]
o = Object.new; o.instance_eval { @a = 1; def s = @a }; [o.s, o.instance_exec(2) { |x| [1].map { @a + x } }, o.instance_variables, o.instance_eval("@a + 1"), 1.instance_eval { self + 1 }] #=> [1, [3], [:@a], 2, 2]
class A; end; v = 4; A.class_eval { def a = 1 }; A.class_eval("def b = __LINE__; C = v", "f.rb", 7); [A.new.a, A.new.b, A::C] #=> [1, 7, 4]
def b; x = 1; binding; end; c = b; c.eval("x += 1; y = 5"); c.local_variable_set(:z, 3); [eval("[x, y, z]", c), c.local_variables.sort, c.local_variable_defined?(:q)] #=> [[2, 5, 3], [:x, :y, :z], false]
def f; x = 1; [2].each { |y| eval("x += y") }; x; end; f #=> 3
begin; eval("1 +"); rescue SyntaxError; :caught; end #=> :caught
class A; attr_reader :v; def initialize = @v = [1]; def initialize_copy(o) = @v = o.v.dup; end; a = A.new.freeze; def (b = A.new).s = 1; [a.dup.frozen?, a.clone.frozen?, a.dup.v.equal?(a.v), b.clone.s, b.dup.respond_to?(:s)] #=> [false, true, false, 1, false]
class A; def inspect = "a"; def s = @v = 1; end; A.new.freeze.s #=> !FrozenError: can't modify frozen A: a
class A; def initialize; @a = 1; @b = "x"; end; end; A.new.inspect.sub(/0x\h+/, "") #=> "#<A: @a=1, @b=\"x\">"
class K; attr_reader :v; def initialize(v) = @v = v; def hash = v.hash; def eql?(o) = v == o.v; end; [{K.new(1) => 2}[K.new(1)], [K.new(1), K.new(1)].uniq.size, {Object.new => 1}[Object.new]] #=> [2, 1, nil]
class V; include Comparable; attr_reader :n; def initialize(n) = @n = n; def <=>(o) = n <=> o.n; def +(o) = V.new(n + o); def -@ = -n; def [](i) = i; def to_s = "v#{n}"; end; v = V.new(1); [v < v + 1, -v, v[3], "#{v}", v != V.new(1)] #=> [true, -1, 3, "v1", false]
class String; def shout = upcase + "!"; end; class Hash; def x = 1; end; ["a".shout, {}.x] #=> ["A!", 1]
class B < BasicObject; def method_missing(n) = n; end; [B.new.class, B.new.puts] #=> [:class, :puts]
[Integer < Numeric, Integer <= Integer, Integer < String, Comparable === 1, 1.instance_of?(Numeric), Class.class, Kernel.class, Class.ancestors.first(3), nil.class, true.class] #=> [true, true, nil, true, false, Class, Module, [Class, Module, Object], NilClass, TrueClass]
[nil.to_a, nil.to_s, nil & 1, true ^ true, false | 1, nil.inspect, 1.then { _1 + 1 }, 1.tap { 2 }, self.to_s, 1.frozen?, nil.dup] #=> [[], "", false, false, true, "nil", 2, 1, "main", true, nil]
class A; private_class_method :new; def self.make = new; end; [A.make.class, (A.new rescue $!.message)] #=> [A, "private method `new' called for class A"]
require "no_such_gem" #=> !LoadError: cannot load such file -- no_such_gem
File.write("lib.rb", "$n = ($n || 0) + 1; LIB = File.basename(__FILE__)"); $LOAD_PATH.unshift(Dir.pwd); [require("lib"), require("./lib.rb"), load("lib.rb"), $n, LIB] #=> [true, false, true, 2, "lib.rb"]
File.write("a.rb", "module M; A = 1; end"); module M; autoload :A, File.expand_path("a.rb"); end; [M.autoload?(:A).class, M::A, M.autoload?(:A)] #=> [String, 1, nil]
[("a".select { } rescue $!.class), OpenStruct.new.test, OpenStruct.new.fork, Object.new.respond_to?(:fork), Object.new.respond_to?(:fork, true)] #=> [NoMethodError, nil, nil, false, true]
Integer.new #=> !NoMethodError: undefined method `new' for class Integer
module M; X = 1; end; a = M::X; M.send(:remove_const, :X); M.const_set(:X, 2); b = M::X; M.private_constant :X; [a, b, (M::X rescue $!.class)] #=> [1, 2, NameError]
module M; K = 1; end; K = 0; class A; def k = K; end; a = A.new.k; A.include(M); [a, A.new.k] #=> [0, 1]
module M; def f = [:m] + super; end; class Z; def f = [:z]; end; class A < Z; include M; alias g f; end; class B < A; private :f; def h = f; end; [B.new.g, B.new.h] #=> [[:m, :z], [:m, :z]]
class A; def f = 1; end; class A; alias old f; def f = old + 1; end; A.new.f #=> 2
class Z; def f = 1; end; class A < Z; def f = super + 1; end; class B < A; alias g f; def f = 9; end; B.new.g #=> 2
module M; def self.included(b) = b.class_eval { attr_accessor :v; def self.make = new }; end; class A; include M; end; A.make.v #=> nil
class A; def self.prop(n, &b) = Class.new(self).tap { |k| k.class_eval(&b); const_set(n, k) }; def self.munge(&b) = define_method(:munge, &b); end; A.prop(:P) { munge { |v| next 0 unless v; helper(v) }; def helper(v) = v * 2 }; [A::P.new.munge(2), A::P.new.munge(nil), A::P.name] #=> [4, 0, "A::P"]
def f; yield; ensure; $r = :done; end; [[1].each { f { break 5 } }, $r] #=> [[1], :done]
def f(&b) = b; def g = f { yield + 1 }; g { 1 }.call #=> 2
def f; [1].each { return block_given? }; end; [f, f {}] #=> [false, true]
def m = yield(1, 2); [m(&:+), m(&->(a, b) { a - b }), [[1, 2]].each_with_index.map { |(a, b), i| a + b + i }, {a: 1}.map { |k, v| [k, v] }, {a: 1}.each { |pair| break pair }] #=> [3, -1, [3], [[:a, 1]], [:a, 1]]
class A; def to_ary = [1, 2]; def to_str = "s"; def to_proc = proc { 7 }; def to_hash = {k: 1}; end; a, b = A.new; [a, b, "x" + A.new, [0].map(&A.new), {**A.new}] #=> [1, 2, "xs", [7], {:k=>1}]
class A; def to_s = 5; end; "#{A.new}".sub(/0x\h+/, "") #=> "#<A:>"
class A < Hash; def [](k) = super(k.to_s); end; class S < String; def initialize = super("s"); end; h = A.new; h["a"] = 1; [h[:a], h.class, S.new + "t", S.new.class, h.dup.class, h == {"a" => 1}] #=> [1, A, "st", S, A, true]
s = +"a"; def s.x = 1; s.instance_variable_set(:@v, 2); [s.x, s.instance_variable_get(:@v), {"a" => 1}[s], s == "a", s.dup.instance_variables] #=> [1, 2, 1, true, [:@v]]
class M < Module; def initialize(n) = define_method(n) { n }; end; class A; include M.new(:z); end; A.new.z #=> :z
class A; def initialize(x) = @x = x; end; A.new #=> !ArgumentError: wrong number of arguments (given 0, expected 1)
Object.new(1) #=> !ArgumentError: wrong number of arguments (given 1, expected 0)
e = KeyError.new("m", key: 1, receiver: 2); [e.key, e.full_message(highlight: false)[/m \(.*/], StandardError.new.message, RuntimeError.new(5).message, e == e.dup, SystemCallError.new("x", 2).class, Errno::EAGAIN == Errno::EWOULDBLOCK] #=> [1, "m (KeyError)", "StandardError", "5", true, Errno::ENOENT, true]
x = 1; m = Module.new { define_method(:x) { x += 1 } }; o = Object.new.extend(m); o.x; [o.x, o.singleton_class.include?(m), o.is_a?(m)] #=> [3, true, true]
def f(a, b = (c = a; 2)) = [b, c]; [f(1), f(1, 5)] #=> [[2, 1], [5, nil]]
def f(if:) = binding.local_variable_get(:if); f(if: 3) #=> 3
[[1, 2, 3]].map { |_, _, c| c } + [[1, [2, 3]]].map { |a, (*, b)| b } + [[1, 2]].map { |*, z| z } + [1].map { |;x| x } #=> [3, 3, 2, nil]
Module.new { def self.const_added(n) = $c=n; const_set(:A,1) }; $c #=> :A
Class.new { def self.method_removed(n) = $c=n; def a;end; remove_method :a }; $c #=> :a
class E < Struct.new(:a); def initialize = super(1); end; E.new.a #=> 1
class S < String; end; class H < Hash; end; [S.new("a").eql?("a"), "a".eql?(S.new("a")), {}.eql?(H.new), 1.eql?(1.0), :a.eql?(:a), :a.eql?(:b), S.new("a").hash=="a".hash, 1.hash==1.hash, "a".eql?(:a)] #=> [true, true, true, false, true, false, true, true, false]
