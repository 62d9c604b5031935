[7 / 2, -7 / 2, 7 % 3, -7 % 3, 7 % -3, 7.divmod(-2), 7.div(2.0), 7.fdiv(2), -7.remainder(3), 2**10, 2**100, 2**-2, 2**0.5, 0**0, 7.ceildiv(2), 7.quo(2), 10.pow(20, 7)] #=> [3, -4, 1, 2, -2, [-4, -1], 3, 3.5, -1, 1024, 1267650600228229401496703205376, (1/4), 1.4142135623730951, 1, 4, (7/2), 2]
[7.0 / 2, 7 / 2.0, 1 / 0.0, -1 / 0.0, 0 / 0.0, 1.0 / 0, -7.5 % 2, 7.5.divmod(2), 7.5.remainder(-2), 2.0**3, 0.0**-1, 10.0**400, 7.5.div(2), 1.fdiv(0), 10**400 * 1.0] #=> [3.5, 3.5, Infinity, -Infinity, NaN, Infinity, 0.5, [3, 1.5], 1.5, 8.0, Infinity, Infinity, 3, Infinity, Infinity]
1 / 0 #=> !ZeroDivisionError: divided by 0
1 % 0 #=> !ZeroDivisionError: divided by 0
1.0.divmod(0) #=> !ZeroDivisionError: divided by 0
1 % 0.0 #=> !ZeroDivisionError: divided by 0
1 + "1" #=> !TypeError: String can't be coerced into Integer
1 + nil #=> !TypeError: nil can't be coerced into Integer
1 + true #=> !TypeError: true can't be coerced into Integer
1 * :a #=> !TypeError: :a can't be coerced into Integer
1.5 - [] #=> !TypeError: Array can't be coerced into Float
1 < "2" #=> !ArgumentError: comparison of Integer with String failed
1 > nil #=> !ArgumentError: comparison of Integer with nil failed
1.0 >= "a" #=> !ArgumentError: comparison of Float with String failed
[1 == 1.0, 1.eql?(1.0), 1.equal?(1), 1 == "1", 1 == true, 0 == false, 1 <=> 2.0, 1 <=> "a", 1 <=> nil, Float::NAN == Float::NAN, Float::NAN <=> 1, 2**64 == 2.0**64, 1 === 1.0] #=> [true, false, true, false, false, false, -1, nil, nil, false, nil, true, true]
[5 & 3, 5 | 3, 5 ^ 3, ~5, 1 << 70, -8 >> 1, 1 << -1, 5[0], 5[1], 0b1100[2, 2], 0b1100[1..2], 255.bit_length, -256.bit_length, 6.allbits?(2), 6.anybits?(1), 6.nobits?(1), 1.size] #=> [1, 7, 6, -6, 1180591620717411303424, -4, 0, 1, 0, 3, 2, 8, 8, true, false, true, 8]
1 & 1.5 #=> !TypeError: 1.5 can't be coerced into Integer
1 & nil #=> !TypeError: nil can't be coerced into Integer
[255.to_s, 255.to_s(2), 255.to_s(16), -255.to_s(8), 35.to_s(36), 0.to_s(3), 1234.digits, 255.digits(16), 0.digits, 12.gcd(18), 4.lcm(6), Integer.sqrt(17), 1.succ, 1.pred, -3.abs, 3.ord] #=> ["255", "11111111", "ff", "-377", "z", "0", [4, 3, 2, 1], [15, 15], [0], 6, 12, 4, 2, 0, 3, 3]
1.to_s(1) #=> !ArgumentError: invalid radix 1
[0.zero?, 1.positive?, -1.negative?, 0.nonzero?, 2.nonzero?, 2.even?, 2.odd?, 1.integer?, 1.0.integer?, 1.finite?, 1.infinite?, -0.0.zero?, 1.0.nan?, (-1 / 0.0).infinite?, 3.abs2, 1.coerce(2.5), 1.coerce(2), 1.5.coerce(2)] #=> [true, true, true, nil, 2, true, false, true, false, true, nil, true, false, -1, 9, [2.5, 1.0], [2, 1], [2.0, 1.5]]
[1234.round(-2), 1250.round(-2), -1250.round(-2), 1250.round(-2, half: :even), 1234.round(2), 1234.floor(-2), 1234.ceil(-2), -1234.floor(-2), -1234.truncate(-2), 5.round(-9), 12.ceil] #=> [1200, 1300, -1300, 1200, 1234, 1200, 1300, -1300, -1200, 0, 12]
[2.5.round, 3.5.round, -2.5.round, 2.5.round(half: :even), 2.5.round(half: :down), 2.675.round(2), 1.005.round(2), 1234.567.round(-2), 1.0.round(1), 0.1.round(20), -0.04.round(1), 0.49999999999999994.round, 1e20.round, 2.345.round(2, half: :even)] #=> [3, 4, -3, 2, 2, 2.68, 1.01, 1200, 1.0, 0.1, -0.0, 0, 100000000000000000000, 2.35]
[1.7.floor, -1.2.floor, 1.2.ceil, -1.7.ceil, 1.7.truncate, -1.7.to_i, 0.29.floor(2), 1.234.ceil(2), -1.236.truncate(2), 1234.5.floor(-2), 1234.5.ceil(-2), 1e20.to_i, -0.001.ceil(1), 291.39999999999998.floor(4)] #=> [1, -2, 2, -1, 1, -1, 0.29, 1.24, -1.23, 1200, 1300, 100000000000000000000, 0.0, 291.4]
Float::NAN.to_i #=> !FloatDomainError: NaN
Float::INFINITY.round #=> !FloatDomainError: Infinity
1.5.round(half: :sideways) #=> !ArgumentError: invalid rounding mode: sideways
[1.0, 100.0, 1e15, 1e16, 1.5e16, 0.0001, 0.00001, 1.23e-7, -0.0, 0.1 + 0.2, 1e100, Float::MAX, Float::MIN, Float::EPSILON, Float::INFINITY, Float::NAN, 123456789.123456789, 5e-324, 1.0.next_float] #=> [1.0, 100.0, 1.0e+15, 1.0e+16, 1.5e+16, 0.0001, 1.0e-05, 1.23e-07, -0.0, 0.30000000000000004, 1.0e+100, 1.7976931348623157e+308, 2.2250738585072014e-308, 2.220446049250313e-16, Infinity, NaN, 123456789.12345679, 5.0e-324, 1.0000000000000002]
[3.times.to_a, 1.upto(3).to_a, 3.downto(1).to_a, 3.upto(1).to_a, 1.upto(2.5).to_a, -1.times.to_a, 3.times.map { _1 * 2 }, 2.times {}] #=> [[0, 1, 2], [1, 2, 3], [3, 2, 1], [], [1, 2], [], [0, 2, 4], 2]
1.upto("3") {} #=> !ArgumentError: comparison of Integer with String failed
[Integer("42"), Integer(" -42\n"), Integer("0x1f"), Integer("0b11"), Integer("0o17"), Integer("017"), Integer("1_000"), Integer("ff", 16), Integer("010", 10), Integer(3.9), Integer("0"), Integer("0_8", 10), Integer("z", exception: false), Integer(nil, exception: false), Integer("+1")] #=> [42, -42, 31, 3, 15, 15, 1000, 255, 10, 3, 0, 8, nil, nil, 1]
Integer("1.5") #=> !ArgumentError: invalid value for Integer(): "1.5"
Integer("") #=> !ArgumentError: invalid value for Integer(): ""
Integer("08") #=> !ArgumentError: invalid value for Integer(): "08"
Integer("1__0") #=> !ArgumentError: invalid value for Integer(): "1__0"
Integer("a\nb") #=> !ArgumentError: invalid value for Integer(): "a\nb"
Integer(nil) #=> !TypeError: can't convert nil into Integer
Integer([1]) #=> !TypeError: can't convert Array into Integer
Integer(true) #=> !TypeError: can't convert true into Integer
Integer(1, 10) #=> !ArgumentError: base specified for non string value
[Float("1.5"), Float("1e3"), Float(" 2 "), Float("1_0.5"), Float("0x1A"), Float(2), Float("x", exception: false), Float("-.5"), Float("1E-2")] #=> [1.5, 1000.0, 2.0, 10.5, 26.0, 2.0, nil, -0.5, 0.01]
Float("1.") #=> !ArgumentError: invalid value for Float(): "1."
Float("1,5") #=> !ArgumentError: invalid value for Float(): "1,5"
Float("") #=> !ArgumentError: invalid value for Float(): ""
Float("NaN") #=> !ArgumentError: invalid value for Float(): "NaN"
Float(nil) #=> !TypeError: can't convert nil into Float
Float(:a) #=> !TypeError: can't convert Symbol into Float
[String(1), String(nil), String(:a), String([1])] #=> ["1", "", "a", "[1]"]
r = Rational(3, 4); [r, r.to_s, r + 1, 1 - r, r * r, r / 3, r**2, r + 0.25, r.to_f, r.to_i, r.round, r.floor, r.ceil, -r, r.numerator, r <=> 1, r == 0.75, 1 > r, Rational(2, 2) == 1, 1 == Rational(1), r.round(1), r % Rational(1, 2), r.zero?, r.negative?] #=> [(3/4), "3/4", (7/4), (1/4), (9/16), (1/4), (9/16), 1.0, 0.75, 0, 1, 0, 1, (-3/4), 3, -1, true, true, true, true, (4/5), (1/4), false, false]
[Rational("1/3"), Rational("0.5"), Rational(0.25), Rational(5), Rational(6, -4), 0.5.to_r, 3.to_r, [Rational(1, 2), 1].sum, 1.5.numerator, 3.denominator, 3r, 1.5r, "%.3f" % Rational(1, 3), 0.3.rationalize(0.01), 0.3.rationalize] #=> [(1/3), (1/2), (1/4), (5/1), (-3/2), (1/2), (3/1), (3/2), 3, 1, (3/1), (3/2), "0.333", (3/10), (3/10)]
Rational(1, 0) #=> !ZeroDivisionError: divided by 0
Rational("x") #=> !ArgumentError: invalid value for convert(): "x"
n = Struct.new(:v) { def coerce(o) = [self.class.new(o), self]; def +(o) = v + o.v; def <(o) = v < o.v }.new(2); [1 + n, 1.5 + n, 1 < n] #=> [3, 3.5, true]
[Math.sqrt(16), Math.log(Math::E), Math.log(8, 2), Math.log2(1024), Math.log10(1000), Math.log(0), Math.sin(0), Math.cos(Math::PI), Math.hypot(3, 4), Math.cbrt(27), Math.exp(0), Math.atan2(1, 1), Math.log2(2**2000), Math.exp(1000), Math.gamma(5)] #=> [4.0, 1.0, 3.0, 10.0, 3.0, -Infinity, 0.0, -1.0, 5.0, 3.0, 1.0, 0.7853981633974483, 2000.0, Infinity, 24.0]
Math.sqrt(-1) #=> !Math::DomainError: Numerical argument is out of domain - sqrt
Math.sqrt("4") #=> !TypeError: can't convert String into Float
Math.log(nil) #=> !TypeError: can't convert nil into Float
r = Random.new(42); [r.rand, r.rand(100), r.rand(1), r.rand(2**40), r.rand(2**70), r.rand(1..6), r.rand(1...3), r.rand(2.5), r.rand(1.0...2.0), r.bytes(5), r.rand(10), r.seed] #=> [0.3745401188473625, 92, 0, 63273432170, 140170508402296564756, 2, 1, 0.2499372895450072, 1.459248891965867, "t\xEDmUc", 7, 42]
[0, 1, -7, 2**32 - 1, 2**32, 2**64 + 5, 0xd41d8cd98f00b204e9800998ecf8427e].map { |seed| Random.new(seed).rand(1_000_000) } #=> [985772, 128037, 585903, 944547, 788429, 127216, 407640]
r = Random.new(3); a = (1..20).to_a; [a.shuffle(random: r), a.sample(random: r), a.sample(2, random: r), a.sample(3, random: r), a.sample(7, random: r), a.sample(12, random: r), a.sample(30, random: r), [1].shuffle(random: r), r.rand(99)] #=> [[15, 3, 2, 18, 5, 17, 7, 8, 16, 13, 10, 12, 20, 19, 14, 6, 1, 9, 4, 11], 15, [18, 3], [3, 2, 8], [9, 16, 2, 13, 11, 17, 10], [12, 3, 18, 20, 10, 5, 8, 13, 7, 17, 6, 1], [1, 11, 8, 2, 10, 19, 3, 9, 5, 15, 16, 6, 7, 17, 12, 20, 4, 18, 14, 13], [1], 80]
srand(5); [rand(100), rand, rand(1..3), rand(0).class, rand(-10), rand(2.9), %w[a b c d].shuffle, Random.rand(10), srand(1), rand(1...1)] #=> [99, 0.055180123975368534, 2, Float, 0, 1, ["c", "b", "d", "a"], 0, 5, nil]
r = Random.new(1); [r.rand(1.0..2.0), r.rand(0.0..10.0)] #=> [1.4170219986692967, 7.203244895051601]
Random.new(1).rand(0) #=> !ArgumentError: invalid argument - 0
Random.new(1).rand(nil) #=> !ArgumentError: invalid argument -
[rand(10).between?(0, 9), Random.new.seed.class, [].sample, [1].sample] #=> [true, Integer, nil, 1]
[2675, 1005, 744945, 73835].map { |n| x = n / 1000.0 / (n > 9999 ? 10 : 1); %i[up even down].map { |half| x.round(n > 9999 ? 3 : 2, half:) } } #=> [[2.68, 2.68, 2.67], [1.01, 1.0, 1.0], [74.495, 74.495, 74.494], [7.384, 7.384, 7.383]]
[82.4.ceil(5), -0.006.ceil(1), -1e-20.round(2), 8.7.remainder(-94.0), 60.0 % -6.0, -0.0**-1, 1234567890123456.5, 1234567890123456.0] #=> [82.40001, -0.0, 0.0, 8.700000000000003, 0.0, -Infinity, 1234567890123456.5, 1.234567890123456e+15]
[Math.log(1000, 10), Math.log(2**29, 2), Math.log(125, 5), Math.log(243, 3), Math.log(10**15, 10), Math.log(2, 0)] #=> [3.0, 29.0, 3.0, 5.000000000000001, 15.0, -0.0]
[(1.step(9, 3, by: 2) { } rescue $!.message), (1.step(9, to: 2) { } rescue $!.message), 1.step(5, by: 2).to_a] #=> ["step is given twice", "to is given twice", [1, 3, 5]]
