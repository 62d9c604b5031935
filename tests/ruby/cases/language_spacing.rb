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
