# Operators with no space around them, as templates often have them.
@a = true; @n = nil; @s = 'x'; @a?'on':'off' #=> "on"
@a = true; @n = nil; @s = 'x'; @a ?'on':'off' #=> "on"
@a = true; @n = nil; @s = 'x'; @a?"on":"off" #=> "on"
@a = true; @n = nil; @s = 'x'; @n?1:0 #=> 0
@a = true; @n = nil; @s = 'x'; @a ?1:0 #=> 1
@a = true; @n = nil; @s = 'x'; @a?@s:@n #=> "x"
@a = true; @n = nil; @s = 'x'; @a?[1]:[2] #=> [1]
@a = true; @n = nil; @s = 'x'; @a?'':'-' #=> ""
@a = true; @n = nil; @s = 'x'; "#{@a?'on':'off'}" #=> "on"
@a = true; @n = nil; @s = 'x'; @n?'a':@a?'b':'c' #=> "b"
@a = true; @n = nil; @s = 'x'; $stdout?'a':'b' #=> "a"
@a = true; @n = nil; @s = 'x'; @a?:x: :y #=> :x
@a = true; @n = nil; @s = 'x'; "%s-%s"%[1,2] #=> "1-2"
@a = true; @n = nil; @s = 'x'; "%05.1f"%1.0 #=> "001.0"
@a = true; @n = nil; @s = 'x'; "%s" %[1] #=> "1"
@a = true; @n = nil; @s = 'x'; "%d"%(1+2) #=> "3"
@a = true; @n = nil; @s = 'x'; '%s' '%s'%[1,2] #=> "12"
@a = true; @n = nil; @s = 'x'; "%s"%[1] + "%s"%[2] #=> "12"
@a = true; @n = nil; @s = 'x'; "%<a>s"%{a: 1} #=> "1"
@a = true; @n = nil; @s = 'x'; "%s"%@s #=> "x"
@a = true; @n = nil; @s = 'x'; "%s"%"a" #=> "a"
@a = true; @n = nil; @s = 'x'; "a@b?c" + (@a?'x@y?z':'') #=> "a@b?cx@y?z"
@a = true; @n = nil; @s = 'x'; "50""%d" #=> "50%d"
@a = true; @n = nil; @s = 'x'; ['"%s', "'%s"] #=> ["\"%s", "'%s"]
@a = true; @n = nil; @s = 'x'; @s=='x'&&@a?1:2 #=> 1
@a = true; @n = nil; @s = 'x'; !@a?1:2 #=> 2
@a = true; @n = nil; @s = 'x'; "%s"%[1].first #=> "1"
@s = +'x'; @l = [1, 2]; @h = { 'a' => 1 }; x=5; x<<1 #=> 10
@s = +'x'; @l = [1, 2]; @h = { 'a' => 1 }; x=5; x&1 #=> 1
@s = +'x'; @l = [1, 2]; @h = { 'a' => 1 }; @l.size%(2) #=> 0
@s = +'x'; @l = [1, 2]; @h = { 'a' => 1 }; @l.size&1 #=> 0
@s = +'x'; @l = [1, 2]; @h = { 'a' => 1 }; @l.size<<2 #=> 8
@s = +'x'; @l = [1, 2]; @h = { 'a' => 1 }; @s%[1] #=> "x"
@s = +'x'; @l = [1, 2]; @h = { 'a' => 1 }; @s <<"a" #=> "xa"
@s = +'x'; @l = [1, 2]; @h = { 'a' => 1 }; @s<<"a" #=> "xa"
@s = +'x'; @l = [1, 2]; @h = { 'a' => 1 }; @s.dup <<'a' #=> !SyntaxError
@s = +'x'; @l = [1, 2]; @h = { 'a' => 1 }; @h['a'] <<1 #=> 2
@s = +'x'; @l = [1, 2]; @h = { 'a' => 1 }; @z=4; @z /2 + @z /2 #=> 4
@s = +'x'; @l = [1, 2]; @h = { 'a' => 1 }; @z=4; @z <<1 #=> 8
@s = +'x'; @l = [1, 2]; @h = { 'a' => 1 }; self ?1:2 #=> 1
@s = +'x'; @l = [1, 2]; @h = { 'a' => 1 }; "a" <<"b" #=> "ab"
@s = +'x'; @l = [1, 2]; @h = { 'a' => 1 }; [1,2] <<3 #=> [1, 2, 3]
@s = +'x'; @l = [1, 2]; @h = { 'a' => 1 }; a=[]; a<<-1 #=> [-1]
@s = +'x'; @l = [1, 2]; @h = { 'a' => 1 }; a=[]; a <<-1 #=> [-1]
@s = +'x'; @l = [1, 2]; @h = { 'a' => 1 }; a=[]; a<<'A' #=> ["A"]
@s = +'x'; @l = [1, 2]; @h = { 'a' => 1 }; a=[]; a <<"A" #=> ["A"]
@s = +'x'; @l = [1, 2]; @h = { 'a' => 1 }; "#@s/b #@s%c #@s&d #@s<<e #@s?f" #=> "x/b x%c x&d x<<e x?f"
@s = +'x'; @l = [1, 2]; @h = { 'a' => 1 }; 'ax' =~ /a#@s/i #=> 0
@s = +'x'; @l = [1, 2]; @h = { 'a' => 1 }; def m3&b; b.call; end; m3{1} #=> 1
@s = +'x'; @l = [1, 2]; @h = { 'a' => 1 }; class<<self; def z9 = 1; end; z9 #=> 1
@s = +'x'; @l = [1, 2]; @h = { 'a' => 1 }; a=[]; b='q'; a<<b<<"c"<<:d; a #=> ["q", "c", :d]
@s = +'x'; @l = [1, 2]; @h = { 'a' => 1 }; a=''; a<<"x#{a}"<<'y'; a #=> "xy"
@s = +'x'; @l = [1, 2]; @h = { 'a' => 1 }; a=[]; a<<{b: 1}; a<<[1]; a<<(2) #=> [{:b=>1}, [1], 2]
@s = +'x'; @l = [1, 2]; @h = { 'a' => 1 }; x=4; y=x /2; z="a%s b&c d<<e f/g"; x<<1; [y,z,x /2] #=> [2, "a%s b&c d<<e f/g", 2]
@s = +'x'; @l = [1, 2]; @h = { 'a' => 1 }; x=6; y=3; [x&y,x%y,x/y,x%(4),x%-4] #=> [2, 0, 2, 2, -2]
@s = +'x'; @l = [1, 2]; @h = { 'a' => 1 }; case 'a' when%w[a][0] then 1 end #=> 1
@s = +'x'; @l = [1, 2]; @h = { 'a' => 1 }; a=1; a<<=2; a%=3; a&=1; a/=1; a #=> 1
@s = +'x'; @l = [1, 2]; @h = { 'a' => 1 }; def ok? = 1; ok?&&1 #=> 1
@s = +'x'; @l = [1, 2]; @h = { 'a' => 1 }; x=@s.dup; x<<?a #=> "xa"
@s = +'x'; @l = [1, 2]; @h = { 'a' => 1 }; [Math::PI/2>1,Float::DIG%2,Float::DIG<<1,Float::DIG&1] #=> [true, 1, 30, 1]
