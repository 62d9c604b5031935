h = { "a" => 1, b: 2, 3 => nil, nil => 4, [1] => 5, 1.5 => 6 }; [h, h["a"], h[:b], h[:a], h[[1]], h[1.5], h.size, h.keys, h.values] #=> [{"a"=>1, :b=>2, 3=>nil, nil=>4, [1]=>5, 1.5=>6}, 1, 2, nil, 5, 6, 6, ["a", :b, 3, nil, [1], 1.5], [1, 2, nil, 4, 5, 6]]
h = { 1 => :i, 1.0 => :f, true => :t, 0 => :z, false => :n }; [h.size, h[1], h[1.0], h[true], h[false]] #=> [5, :i, :f, :t, :n]
[{ "a b": 1, a?: 2, "a": { b: [] } }.to_s, {}.inspect] #=> ["{:\"a b\"=>1, :a?=>2, :a=>{:b=>[]}}", "{}"]
h = {}; h[:a] = h; h.inspect #=> "{:a=>{...}}"
h = Hash.new(0); h[:a] += 1; [h, h[:z], h.default, h.fetch(:z, 5), h.key?(:z), h.dig(:z), h.values_at(:a, :z)] #=> [{:a=>1}, 0, 0, 5, false, 0, [1, 0]]
h = Hash.new { |hash, key| hash[key] = [key] }; h[1] << 2; [h[3], h, h.default, h.default(4), h.default_proc.class] #=> [[3], {1=>[1, 2], 3=>[3], 4=>[4]}, nil, [4], Proc]
h = {}; h.default = 5; a = h[1]; h.default_proc = proc { |_, k| k * 2 }; [a, h[2], h.default] #=> [5, 4, nil]
h = Hash.new(1); [h.merge({})[:x], h.select { true }[:x], h.dup[:x], h.to_h[:x], h.reject { false }[:x], h.transform_values { 1 }[:x], h.compact[:x]] #=> [1, nil, 1, 1, nil, nil, 1]
Hash.new(1) { 2 } #=> !ArgumentError: wrong number of arguments (given 1, expected 0)
[Hash[[[1, 2], [3]]], Hash[1, 2, 3, 4], Hash[{ a: 1 }], Hash[], Hash[[]], Hash(nil), Hash([]), Hash.try_convert(1), Hash[a: 1]] #=> [{1=>2, 3=>nil}, {1=>2, 3=>4}, {:a=>1}, {}, {}, {}, {}, nil, {:a=>1}]
Hash[1] #=> !ArgumentError: odd number of arguments for Hash
Hash[[1]] #=> !ArgumentError: wrong element type Integer at 0 (expected array)
Hash(1) #=> !TypeError: can't convert Integer into Hash
h = { a: 1, b: nil }; [h.fetch(:a), h.fetch(:b, 1), h.fetch(:c, 2), h.fetch(:c) { |k| k }, h.fetch_values(:a), h.fetch_values(:c) { 0 }, h.fetch(:c, {}), h.fetch(:c, x: 1)] #=> [1, nil, 2, :c, [1], [0], {}, {:x=>1}]
{ a: 1 }.fetch("b") #=> !KeyError: key not found: "b"
begin; { a: 1 }.fetch(:b); rescue KeyError => e; [e.key, e.receiver]; end #=> [:b, {:a=>1}]
h = { a: { b: [1] } }; [h.dig(:a, :b, 0), h.dig(:x, :y)] #=> [1, nil]
{ a: "s" }.dig(:a, :b) #=> !TypeError: String does not have #dig method
h = { a: 1 }; [h.key?(:a), h.has_key?("a"), h.include?(:a), h.member?(:b), h.value?(1.0), h.has_value?(2), h.key(1), h.key(2), h.assoc(:a), h.rassoc(1), h.empty?] #=> [true, false, true, false, true, false, :a, nil, [:a, 1], [:a, 1], false]
s = +"k"; h = { s => 1 }; s << "x"; [h, h.keys[0].frozen?] #=> [{"k"=>1}, true]
h = { a: 1, b: 2 }; h[:a] = 3; h.delete(:a); h.store(:a, 4); [h.delete(:z), h.delete(:z) { |k| k }, h.shift, h, {}.shift] #=> [nil, :z, [:b, 2], {:a=>4}, nil]
{}.freeze[:a] = 1 #=> !FrozenError: can't modify frozen Hash: {}
{ a: 1 }.freeze.delete(:b) #=> !FrozenError: can't modify frozen Hash: {:a=>1}
h = { a: 1, b: 2 }; [h.merge(b: 3, c: 4), h.merge({ a: 5 }, { d: 6 }), h.merge(a: 2) { |k, x, y| [k, x, y] }, h.merge, h, h.merge!(z: 1), h.update("y" => 2)] #=> [{:a=>1, :b=>3, :c=>4}, {:a=>5, :b=>2, :d=>6}, {:a=>[:a, 1, 2], :b=>2}, {:a=>1, :b=>2}, {:a=>1, :b=>2, :z=>1, "y"=>2}, {:a=>1, :b=>2, :z=>1, "y"=>2}, {:a=>1, :b=>2, :z=>1, "y"=>2}]
{}.merge(nil) #=> !TypeError: no implicit conversion of nil into Hash
{}.merge([]) #=> !TypeError: no implicit conversion of Array into Hash
h = { a: 1, b: 2 }; [h.select { |k, v| v > 1 }, h.reject { |k, v| v > 1 }, h.select { |k| k == :a }, h.filter_map { |k, v| k if v > 1 }, h.find { |k, v| v == 2 }, h.find_all { |k, v| v == 2 }, h.partition { |k, v| v > 1 }, h.count { |k, v| v > 0 }] #=> [{:b=>2}, {:a=>1}, {:a=>1}, [:b], [:b, 2], [[:b, 2]], [[[:b, 2]], [[:a, 1]]], 2]
[{ a: 1 }.select! { true }, { a: 1 }.reject! { true }, { a: 1 }.delete_if { false }, { a: 1, b: 2 }.keep_if { |k, v| v == 1 }, { a: nil }.compact!, { a: 1 }.compact!, { a: nil, b: false }.compact, { a: 1 }.clear, { a: 1 }.replace(b: 2)] #=> [nil, {}, {:a=>1}, {:a=>1}, {}, nil, {:b=>false}, {}, {:b=>2}]
h = { a: 1, b: 2 }; [h.map { |k, v| [k, v] }, h.map { |pair| pair }, h.flat_map { |k, v| [k, v] }, h.to_a, h.to_h { |k, v| [v, k] }, h.invert, h.flatten, { a: [1] }.flatten(2), h.first, h.first(1), h.sum { |k, v| v }, h.map(&:first), h.map(&->(k, v) { v })] #=> [[[:a, 1], [:b, 2]], [[:a, 1], [:b, 2]], [:a, 1, :b, 2], [[:a, 1], [:b, 2]], {1=>:a, 2=>:b}, {1=>:a, 2=>:b}, [:a, 1, :b, 2], [:a, 1], [:a, 1], [[:a, 1]], 3, [:a, :b], [1, 2]]
h = { a: 1, b: 2 }; [h.transform_values(&:to_s), h.transform_keys(&:to_s), h.transform_keys(a: :x), h.transform_keys({ a: :x }, &:to_s), h.transform_values.with_index { |v, i| i }, h.dup.transform_keys!(&:succ), h.dup.transform_values! { 0 }] #=> [{:a=>"1", :b=>"2"}, {"a"=>1, "b"=>2}, {:x=>1, :b=>2}, {:x=>1, "b"=>2}, {:a=>0, :b=>1}, {:b=>1, :c=>2}, {:a=>0, :b=>0}]
h = { a: 1, b: 2, c: 3 }; [h.slice(:c, :a, :z), h.except(:a), h.values_at(:a, :z), h.min_by { |k, v| -v }, h.max_by { |k, v| v }, h.group_by { |k, v| v.odd? }, h.each_slice(2).to_a] #=> [{:c=>3, :a=>1}, {:b=>2, :c=>3}, [1, nil], [:c, 3], [:c, 3], {true=>[[:a, 1], [:c, 3]], false=>[[:b, 2]]}, [[[:a, 1], [:b, 2]], [[:c, 3]]]]
h = { "b" => 1, "a" => 2 }; [h.sort, h.sort.to_h, h.sort_by { |k, v| v }, h.sort { |x, y| y[1] <=> x[1] }, h.min, h.sort.map { |k, v| "#{k}=#{v}" }, h.keys.sort] #=> [[["a", 2], ["b", 1]], {"a"=>2, "b"=>1}, [["b", 1], ["a", 2]], [["a", 2], ["b", 1]], ["a", 2], ["a=2", "b=1"], ["a", "b"]]
h = { a: 1, b: 2 }; r = []; h.each { |k, v| r << k }; h.each_pair { |p| r << p }; h.each_key { r << _1 }; h.each_value { r << _1 }; h.each_with_index { |(k, v), i| r << [k, i] }; r #=> [:a, :b, [:a, 1], [:b, 2], :a, :b, 1, 2, [:a, 0], [:b, 1]]
h = { a: 1, b: 2 }; [h.each_with_object({}) { |(k, v), m| m[v] = k }, h.inject(0) { |s, (k, v)| s + v }, h.any? { |k, v| v > 1 }, h.all? { |k, v| v > 1 }, h.any?, {}.any?, h.none? { |k, v| v > 5 }, h.each.to_a, h.zip([1])] #=> [{1=>:a, 2=>:b}, 3, true, false, true, false, true, [[:a, 1], [:b, 2]], [[[:a, 1], 1], [[:b, 2], nil]]]
h = { a: 1, b: 2 }; r = []; h.each { |k, v| r << k; h.delete(:b); h[:a] = 5 }; [r, h] #=> [[:a], {:a=>5}]
h = { a: 1 }; h.each { h[:b] = 1 } #=> !RuntimeError: can't add a new key into hash during iteration
[{ a: 1, b: 2 } == { b: 2, a: 1 }, { a: 1 } == { a: 1.0 }, { a: 1 }.eql?({ a: 1.0 }), {} == [], { a: 1 } <= { a: 1 }, { a: 1 } < { a: 1 }, { a: 1, b: 2 } > { a: 1 }, { a: 1 } >= { a: 2 }, { { a: 1 } => 2 }[{ a: 1 }]] #=> [true, true, false, false, true, false, true, false, 2]
%i[a b].map(&{ a: 1 }) #=> [1, nil]
k = [1]; h = { k => 1 }; k << 2; h.rehash[[1, 2]] #=> 1
c = Class.new(Hash) { def default(k = nil) = k.to_s }; h = c.new; [h[:a], h.merge(b: 1).class == c, h.to_h.class, h.select { 1 }.class] #=> ["a", true, Hash, Hash]
h = { a: 1, b: 2 }; g = h.dup; h.transform_values! { h.values.sum }; (g.transform_values! { |v| v == 2 ? raise : 9 } rescue nil); [h, g] #=> [{:a=>3, :b=>5}, {:a=>9, :b=>2}]
c = Class.new(Hash) { attr_accessor :path }; h = c.new; h.path = "/etc"; merged = h.merge(a: 1); before = merged.path; merged.path = "/"; [before, h.path] #=> ["/etc", "/etc"]
[{ a: 1 } == SimpleDelegator.new({ a: 1 }), { a: 1 } == SimpleDelegator.new({}), {} == [], {} == nil] #=> [true, false, false, false]
