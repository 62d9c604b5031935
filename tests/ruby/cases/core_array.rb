[Array.new, Array.new(2), Array.new(2, "a"), Array.new(3) { |i| i * i }, Array.new([1]), Array[1, 2], Array.try_convert("a")] #=> [[], [nil, nil], ["a", "a"], [0, 1, 4], [1], [1, 2], nil]
Array.new(-1) #=> !ArgumentError: negative array size
[Array(nil), Array(1), Array([1]), Array("a\nb"), Array(1..3), Array({ a: 1 }), Array(:a), Array(false)] #=> [[], [1], [1], ["a\nb"], [1, 2, 3], [[:a, 1]], [:a], [false]]
a = [1, 2, 3]; [a[0], a[-1], a[3], a[-4], a[1, 5], a[3, 1], a[4, 1], a[1, -1], a[1..], a[..1], a[3..], a[4..], a[-4..], a[2..0], a[0...-1], a.at(1), a[1.7]] #=> [1, 3, nil, nil, [2, 3], [], nil, nil, [2, 3], [1, 2], [], nil, nil, [], [1, 2], 2, 2]
[1]["a"] #=> !TypeError: no implicit conversion of String into Integer
[1][nil] #=> !TypeError: no implicit conversion from nil to integer
[1][:a] #=> !TypeError: no implicit conversion of Symbol into Integer
a = [1, 2]; a[4] = 5; a[-1] = 6; a #=> [1, 2, nil, nil, 6]
a = [1, 2, 3, 4]; a[1, 2] = [:a]; a[0..0] = [7, 8]; a[6, 1] = 9; a[1...1] = nil; a #=> [7, nil, 8, :a, 4, nil, nil, 9]
a = [1]; a[-3] = 1 #=> !IndexError: index -3 too small for array; minimum: -1
a = [1]; a[-3..0] = 1 #=> !RangeError: -3..0 out of range
a = [1, 2]; a[0, 0] = a; a #=> [1, 2, 1, 2]
a = [1, 2]; [a.fetch(0), a.fetch(-1), a.fetch(5, :d), a.fetch(5) { |i| i * 2 }, a.fetch(5, nil)] #=> [1, 2, :d, 10, nil]
[1, 2].fetch(2) #=> !IndexError: index 2 outside of array bounds: -2...2
[[[1, [2]]].dig(0, 1, 0), [nil].dig(0, 1), [{ a: 1 }].dig(0, :a)] #=> [2, nil, 1]
[1].dig(0, 1) #=> !TypeError: Integer does not have #dig method
a = [1, 2, 3]; [a.first, a.first(2), a.last, a.last(2), a.last(9), a.last(0), [].first, [].last(1), a.take(2), a.drop(2), a.drop(9), a.values_at(0, -1, 5, 1..4)] #=> [1, [1, 2], 3, [2, 3], [1, 2, 3], [], nil, [], [1, 2], [3], [], [1, 3, nil, 2, 3, nil, nil]]
[1].first(-1) #=> !ArgumentError: negative array size
[1].take(-1) #=> !ArgumentError: attempt to take negative size
a = [1]; a << 2; a.push(3, 4); a.unshift(-1, 0); a.insert(2, :x); a.insert(-2, :y); a.concat([5], [6]); a.append(7).prepend(8) #=> [8, -1, 0, :x, 1, 2, 3, :y, 4, 5, 6, 7]
[[1].insert(3, 2), [1].insert(5)] #=> [[1, nil, nil, 2], [1]]
[1].insert(-3, 2) #=> !IndexError: index -3 too small for array; minimum: -2
a = [1, 2, 3, 4, 5, 6]; [a.pop, a.shift, a.pop(2), a.shift(9), a.pop, a.shift, a.pop(1), a] #=> [6, 1, [4, 5], [2, 3], nil, nil, [], []]
a = [1, 2, 1.0, "1", true]; [a.delete(1), a.delete(9), a.delete(9) { :none }, a.delete_at(-1), a.delete_at(9), a] #=> [1.0, nil, :none, true, nil, [2, "1"]]
a = [1, 2, 3, 4, 5]; [a.slice!(0), a.slice!(1, 2), a.slice!(1..), a.slice!(5, 1), a] #=> [1, [3, 4], [5], nil, [2]]
[[1, 2].delete_if(&:odd?), [1, 2].keep_if(&:odd?), [2].reject!(&:odd?), [1].select!(&:odd?), [1, 2].filter!(&:odd?), [1].compact!, [1, nil].compact!, [1].uniq!, [1, 1].uniq!, [1].flatten!, [[1]].flatten!] #=> [[2], [1], nil, nil, [1], nil, [1], nil, [1], nil, [1]]
[1].freeze << 2 #=> !FrozenError: can't modify frozen Array: [1]
[2, 1].freeze.sort! #=> !FrozenError: can't modify frozen Array: [2, 1]
[[1, 2].map!(&:succ), [1, 2].reverse!, [1, 2, 3].rotate!, [3, 1].sort!, %w[bb a].sort_by!(&:size), [1].replace([2]), [1].clear, [1, 2].map!.with_index { |x, i| x * i }] #=> [[2, 3], [2, 1], [2, 3, 1], [1, 3], ["a", "bb"], [2], [], [0, 2]]
[[1, 2, 3].fill(0), [1, 2, 3].fill(0, 1), [1, 2, 3].fill(0, 2, 3), [1, 2, 3].fill(0, 0..1), [1, 2].fill { |i| i }, [1].fill(9, 3, 1), [1, 2].fill(0, -1)] #=> [[0, 0, 0], [1, 0, 0], [1, 2, 0, 0, 0], [0, 0, 3], [0, 1], [1, nil, nil, 9], [1, 0]]
[[1, 2] + [3], [1, 2, 1] - [1], [1, 2] * 2, [1, 2] * ",", [1, 2, 2] & [2, 3], [1, 1] | [2], [1, 2].union([3], [1]), [1, 2, 3].difference([1], [2]), [1, 2].intersection([2], [2, 1]), [1].intersect?([2])] #=> [[1, 2, 3], [2], [1, 2, 1, 2], "1,2", [2], [1, 2], [1, 2, 3], [3], [2], false]
[[1, 1.0, true, "1", :a, nil, false, 0].uniq, [1.0] - [1], [[1], [1]].uniq, [{ a: 1 }, { a: 1 }].uniq, %w[a A b].uniq(&:downcase)] #=> [[1, 1.0, true, "1", :a, nil, false, 0], [1.0], [[1]], [{:a=>1}], ["a", "b"]]
[1] + nil #=> !TypeError: no implicit conversion of nil into Array
[1] - "a" #=> !TypeError: no implicit conversion of String into Array
[[1, 2] == [1, 2], [1] == [1.0], [1].eql?([1.0]), [1] == [true], [0] == [false], [1] == "a", [[1, "a"]] == [[1, "a"]], [1].hash == [1].hash] #=> [true, true, false, false, false, false, true, true]
[[1, 2] <=> [1, 3], [1] <=> [1, 0], [1] <=> ["a"], [] <=> [], [1] <=> 1] #=> [-1, -1, nil, 0, nil]
[[1].include?(1.0), [1].include?(true), ["a"].include?("a"), [nil].include?(nil), [1, 2, 1].index(1), [1, 2, 1].rindex(1), [1, 2].index { |x| x > 1 }, [1].index(5), [1, 2].find_index(2), [1, 2].rindex(&:odd?)] #=> [true, false, true, true, 0, 2, 1, nil, 1, 0]
[[1, [2, [3, nil]], :a, "b", 1.5].join("-"), [].join, [1, [], 2].join(","), [[], []].join(","), [{ "a" => 1 }].join, [1, 2].join(nil), [nil, nil].join(",")] #=> ["1-2-3--a-b-1.5", "", "1,,2", ",", "{\"a\"=>1}", "12", ","]
[1, 2].join(1) #=> !TypeError: no implicit conversion of Integer into String
a = [1]; a << a; a.inspect #=> "[1, [...]]"
a = [1]; a << a; a.join #=> !ArgumentError: recursive array join
a = [1]; a << a; a.flatten #=> !ArgumentError: tried to flatten recursive array
[[1, [2, [3, [4]]]].flatten, [1, [2, [3]]].flatten(1), [[1]].flatten(0), [[], [[]]].flatten, [{ a: [1] }].flatten, [1, nil, false].compact, [1, 2, 3].rotate(-1), [].rotate, [1, 2].reverse] #=> [[1, 2, 3, 4], [1, 2, [3]], [[1]], [], [{:a=>[1]}], [1, false], [3, 1, 2], [], [2, 1]]
[[3, 1, 2].sort, %w[b A a].sort, [1, 2.5, 2].sort, [[2, 1], [1, 9], [1, 2]].sort, [1, 2, 3].sort { |a, b| b <=> a }, %w[ccc a bb b].sort_by(&:size), %w[b a].sort_by { |s| [s.size, s] }, [nil].sort, [nil, nil].sort] #=> [[1, 2, 3], ["A", "a", "b"], [1, 2, 2.5], [[1, 2], [1, 9], [2, 1]], [3, 2, 1], ["a", "b", "bb", "ccc"], ["a", "b"], [nil], [nil, nil]]
[1, "a"].sort #=> !ArgumentError: comparison of Integer with String failed
["a", nil].sort #=> !ArgumentError: comparison of String with nil failed
["a", :a].sort #=> !ArgumentError: comparison of String with :a failed
[{}, { a: 1 }].sort #=> !ArgumentError: comparison of Hash with Hash failed
[1, 2].sort { nil } #=> !ArgumentError: comparison of Integer with 2 failed
[[1, "a"], ["b", 2]].sort #=> !ArgumentError: comparison of Array with Array failed
[true, false].sort_by { |x| x } #=> !ArgumentError: comparison of TrueClass with false failed
[[3, 1, 2].min, [3, 1, 2].max, [].max, [3, 1, 2].min(2), [3, 1, 2].max(2), [3, 1, 2].minmax, %w[a ccc bb].max_by(&:size), %w[a b].min_by(&:size), %w[a b].max_by(&:size), [1, 2].max { |a, b| b <=> a }, [].minmax, [1, 1.0].max, %w[a bb].minmax_by(&:size)] #=> [1, 3, nil, [1, 2], [3, 2], [1, 3], "ccc", "a", "a", 1, [nil, nil], 1, ["a", "bb"]]
[1, "a"].max #=> !ArgumentError: comparison of String with 1 failed
[[1, 2].sum, [0.1] .*(10).sum, [1, 2].sum { |x| x * 2 }, %w[a b].sum(""), [[1], [2]].sum([]), [].sum, [].sum(0.0), [1, 2.5].sum, [0.1, 0.2, 0.3].sum] #=> [3, 1.0, 6, "ab", [1, 2], 0, 0.0, 3.5, 0.6]
%w[a].sum #=> !TypeError: String can't be coerced into Integer
[nil].sum #=> !TypeError: nil can't be coerced into Integer
[[1, 2].zip([3, 4], [5]), [1].zip, [1, 2].zip(5..), [[1, 2], [3, 4]].transpose, [].transpose, [1, 2].product([3, 4]), [1].product, [1].product([])] #=> [[[1, 3, 5], [2, 4, nil]], [[1]], [[1, 5], [2, 6]], [[1, 3], [2, 4]], [], [[1, 3], [1, 4], [2, 3], [2, 4]], [[1]], []]
[[1], [2, 3]].transpose #=> !IndexError: element size differs (2 should be 1)
[1].zip(1) #=> !TypeError: wrong argument type Integer (must respond to :each)
[[1, 2, 3].combination(2).to_a, [1, 2, 3].permutation(2).to_a, [1, 2].permutation.to_a, [1, 2].repeated_combination(2).to_a, [1, 2].repeated_permutation(2).to_a, [1].combination(0).to_a, [1].combination(2).to_a] #=> [[[1, 2], [1, 3], [2, 3]], [[1, 2], [1, 3], [2, 1], [2, 3], [3, 1], [3, 2]], [[1, 2], [2, 1]], [[1, 1], [1, 2], [2, 2]], [[1, 1], [1, 2], [2, 1], [2, 2]], [[]], []]
[[[1, 2], [3, 4]].to_h, [1, 2].to_h { |x| [x, x * 2] }, [[1, 2]].assoc(1), [[1, 2]].rassoc(2), [[1, 2]].assoc(2)] #=> [{1=>2, 3=>4}, {1=>2, 2=>4}, [1, 2], [1, 2], nil]
[1].to_h #=> !TypeError: wrong element type Integer at 0 (expected array)
[[1]].to_h #=> !ArgumentError: wrong array length at 0 (expected 2, was 1)
[[1, 3, 5].bsearch { |x| x >= 2 }, [1, 3, 5].bsearch { |x| 3 <=> x }, [1, 3].bsearch { |x| x > 5 }, [1, 3, 5].bsearch_index { |x| x >= 5 }] #=> [3, 3, nil, 2]
r = []; [1, 2].each_index { |i| r << i }; [1, 2].reverse_each { |x| r << x }; [1, 2].cycle(2) { |x| r << x }; r #=> [0, 1, 2, 1, 1, 2, 1, 2]
a = [1, 2, 3]; r = []; a.each { |x| r << x; a.delete(x) }; r #=> [1, 3]
a = [1]; a.each { |x| a << x + 1 if x < 3 } #=> [1, 2, 3]
[[[1, 2], [3, 4]].map { |a, b| a + b }, [[1, [2, 3]]].map { |a, (b, c)| c }, [[1, 2]].each_with_index.map { |(a, b), i| a + b + i }, [[1, 2]].select { |a, b| b == 2 }] #=> [[3, 7], [3], [3], [[1, 2]]]
[[1, 2, nil].count, [1, 2, 1].count(1), [1, 2].count(&:even?), [nil].count(nil), [1].size, [].empty?, [1, "a", :b, nil, 1.0].to_s] #=> [3, 2, 1, 1, 1, true, "[1, \"a\", :b, nil, 1.0]"]
c = Class.new(Array); a = c.new([1, 2]); [a.class == c, a.map { _1 }.class, (a + [1]).class, a.to_a.class, a.dup.class == c, a == [1, 2]] #=> [true, Array, Array, Array, true, true]
x = [1,2,3]; x.delete_if { |v| break if v == 3; v == 1 }; x #=> [2, 3]
a = [1, 2, 2, 3, 3]; seen = []; a.reverse_each { |x| seen << x; a.delete(x) }; b = [1, 2, 2]; [a, seen, b.rindex { |x| b.delete(x); x == 1 }] #=> [[], [3, 2, 1], 0]
a = [1, 0, 0]; [a.fill(1) { |i| a[i - 1] * 2 }, [1].fill(3, 2) { _1 }, [1].fill(0, 3, 0), [1].fill(0, 3, -1), [1].fill(0, 3..2), [1].fill(0, 3)] #=> [[1, 2, 4], [1, nil, nil, 3, 4], [1, nil, nil], [1], [1, nil, nil], [1]]
wide = %w[a b].map { _1.encode("UTF-16LE") }.join; [wide.encoding, wide.encode("UTF-8"), ["\xC3", "\xA9"].join.size, ["a".b, "b"].join.gsub("b", "é").encoding, %w[a b].join("\xFF".b).encoding, ["a".b, "é"].join.encoding, ["é"].join("\xFF".b).encoding] #=> [#<Encoding:UTF-16LE>, "ab", 1, #<Encoding:UTF-8>, #<Encoding:ASCII-8BIT>, #<Encoding:UTF-8>, #<Encoding:UTF-8>]
name = Object.new; def name.to_str = "web"; [[name, 1].join(","), [1, 2].join(name), [].join(1)] #=> ["web,1", "1web2", ""]
[[1] == SimpleDelegator.new([1]), [1] == SimpleDelegator.new([2]), [[1]].include?(SimpleDelegator.new([1])), [1] == Set[1], [] == nil, [] == ""] #=> [true, false, true, false, false, false]
a = [3, 1, 2]; b = a.dup; [a.sort_by { |x| a.pop; x }, b.min_by { |x| b.shift; x }] #=> [[1, 3], 2]
