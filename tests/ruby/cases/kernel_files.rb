[File.join("a", "b"), File.join("a/", "/b"), File.join("/", "a", ["b", "c/"]), File.join("a", ""), File.join("", "a"), File.join, File.join("a//", "b")] #=> ["a/b", "a/b", "/a/b/c/", "a/", "/a", "", "a//b"]
File.join("a", nil) #=> !TypeError: no implicit conversion of nil into String
["/a/b.rb", "a/", "/", "", "//a//", ".rc", "a.b.c", "a.", "/a.d/b"].map { [File.basename(_1), File.dirname(_1), File.extname(_1), File.basename(_1, ".*")] } #=> [["b.rb", "/a", ".rb", "b"], ["a", ".", "", "a"], ["/", "/", "", "/"], ["", ".", "", ""], ["a", "/", "", "a"], [".rc", ".", "", ".rc"], ["a.b.c", ".", ".c", "a.b"], ["a.", ".", ".", "a"], ["b", "/a.d", "", "b"]]
[File.basename("a.rb", ".rb"), File.basename(".rb", ".rb"), File.split("/a/b"), File.dirname("/a/b/c", 2), File.absolute_path?("a")] #=> ["a", ".rb", ["/a", "b"], "/a", false]
ENV["HOME"] = "/h"; [File.expand_path("../x", "/a/b"), File.expand_path("~/y"), File.expand_path("/a/./b/../c/"), File.absolute_path("~", "/"), File.expand_path("a") == Dir.pwd + "/a"] #=> ["/a/x", "/h/y", "/a/c", "/~", true]
[["*.rb", "a.rb"], ["*", ".a"], ["*", "a/b"], ["*", "a/b", File::FNM_PATHNAME], ["**/b", "a/c/b", File::FNM_PATHNAME], ["[a-c]?", "bz"], ["[!a]", "a"], ["{a,b}", "a"], ["{a,b}", "a", File::FNM_EXTGLOB], ["\\*", "*"], ["A", "a", File::FNM_CASEFOLD]].map { File.fnmatch?(*_1) } #=> [true, false, true, false, true, true, false, false, true, true, true]
[File.write("f", "é\nb\r\nc"), File.read("f"), File.binread("f"), File.read("f", 2, 3), File.readlines("f"), File.readlines("f", chomp: true), File.foreach("f").to_a, IO.read("f", mode: "rb").encoding, File.size("f")] #=> [7, "é\nb\r\nc", "\xC3\xA9\nb\r\nc", "b\r", ["é\n", "b\r\n", "c"], ["é", "b", "c"], ["é\n", "b\r\n", "c"], #<Encoding:ASCII-8BIT>, 7]
File.open("f", "w", 0o600) { |f| f.puts "a", ["b", ["c"]], nil; f.puts; f.print 1, 2; f << :x; f.printf("%02d", 3) }; File.open("f", "a") { _1.write("!") }; [File.read("f"), File.stat("f").mode.to_s(8)] #=> ["a\nb\nc\n\n\n12x03!", "100600"]
File.write("f", "one\ntwo\nthree"); File.open("f") { |f| [f.gets, f.lineno, f.read(2), f.pos, f.readline, f.eof?, f.read, f.gets, f.read, f.read(1), f.rewind, f.map(&:chomp), f.path] } #=> ["one\n", 1, "tw", 6, "o\n", false, "three", nil, "", nil, 0, ["one", "two", "three"], "f"]
File.write("f", "abcdef"); File.open("f", "r+") { |f| f.read(1); f.write("X"); f.seek(-1, IO::SEEK_END); f.write("YZ"); f.rewind; r = f.read; f.truncate(2); [r, File.read("f")] } #=> ["aXcdeYZ", "aX"]
File.write("f", "a\n\n\nb;c"); [File.readlines("f", ""), File.readlines("f", ";"), File.readlines("f", nil)] #=> [["a\n\n", "b;c"], ["a\n\n\nb;", "c"], ["a\n\n\nb;c"]]
File.write("f", "\uFEFFa"); [File.read("f", encoding: "bom|utf-8"), File.open("f", "r:bom|utf-8", &:read)] #=> ["a", "a"]
File.read("nope") #=> !Errno::ENOENT: No such file or directory @ rb_sysopen - nope
File.open("no/f", "w") #=> !Errno::ENOENT: No such file or directory @ rb_sysopen - no/f
File.write("f", ""); File.open("f", File::WRONLY | File::CREAT | File::EXCL) #=> !Errno::EEXIST: File exists @ rb_sysopen - f
File.write("f", ""); File.open("f").write("x") #=> !IOError: not opened for writing
File.write("f", ""); f = File.open("f"); f.close; f.read #=> !IOError: closed stream
File.write("f", ""); File.open("f", &:readline) #=> !EOFError: end of file reached
(File.read(".") rescue $!.class) #=> Errno::EISDIR
File.exists?("x") #=> !NoMethodError: undefined method `exists?' for class File
File.write("f", "x"); Dir.mkdir("d"); File.symlink("f", "l"); File.symlink("gone", "b"); %w[f d l b n].map { |n| %i[exist? file? directory? symlink? readable? zero?].map { File.send(_1, n) } } #=> [[true, true, false, false, true, false], [true, false, true, false, true, false], [true, true, false, true, true, false], [false, false, false, true, false, false], [false, false, false, false, false, false]]
File.write("f", "x"); File.symlink("f", "l"); [File.readlink("l"), File.ftype("l"), File.lstat("l").symlink?, File.stat("l").ftype, File.identical?("f", "l"), File.basename(File.realpath("l")), File.size?("n"), FileTest.exist?("f")] #=> ["f", "link", true, "file", true, "f", nil, true]
File.write("f", "x"); [File.chmod(0o4750, "f"), File.setuid?("f"), File.executable?("f"), File.utime(Time.at(5), Time.at(7), "f"), File.mtime("f").to_i, File.rename("f", "g"), File.link("g", "h"), File.stat("g").nlink, File.delete("g", "h")] #=> [1, true, true, 1, 7, 0, 0, 2, 2]
File.delete("nope") #=> !Errno::ENOENT: No such file or directory @ apply2files - nope
File.rename("a", "b") #=> !Errno::ENOENT: No such file or directory @ rb_file_s_rename - (a, b)
File.stat("a") #=> !Errno::ENOENT: No such file or directory @ rb_file_s_stat - a
FileUtils.mkdir_p(%w[a/b a-z .h]); FileUtils.touch(%w[a/1.rb a/b/2.rb a/b/.3.rb x.rb y.txt .h/4.rb a-z/5.rb]); [Dir["*"], Dir["**/*.rb"], Dir.glob("*.{txt,rb}"), Dir["*/"], Dir.glob("**/*.rb", File::FNM_DOTMATCH), Dir.glob("*", base: "a"), Dir["a/**"], Dir["x.rb", "nope"], Dir["./a/?.rb"], Dir[".*"], Dir["**/"], Dir["#{Dir.pwd}/a/*"].size] #=> [["a", "a-z", "x.rb", "y.txt"], ["a/1.rb", "a/b/2.rb", "a-z/5.rb", "x.rb"], ["y.txt", "x.rb"], ["a/", "a-z/"], [".h/4.rb", "a/1.rb", "a/b/.3.rb", "a/b/2.rb", "a-z/5.rb", "x.rb"], ["1.rb", "b"], ["a/1.rb", "a/b"], ["x.rb"], ["./a/1.rb"], [".", ".h"], ["a/", "a/b/", "a-z/"], 2]
Dir.mkdir("d"); File.write("d/f", ""); [Dir.entries("d").sort, Dir.children("d"), Dir.empty?("d"), Dir.exist?("d/f"), Dir.chdir("d") { [File.exist?("f"), `ls`] }, File.exist?("f"), Dir.new("d").to_a.sort, (Dir.rmdir("d") rescue $!.message)] #=> [[".", "..", "f"], ["f"], false, false, [true, "f\n"], false, [".", "..", "f"], "Directory not empty @ dir_s_rmdir - d"]
Dir.entries("nope") #=> !Errno::ENOENT: No such file or directory @ dir_initialize - nope
ENV["A_B"] = "1"; [ENV["A_B"], ENV.fetch("NOPE", 2), ENV.key?("A_B"), ENV.select { |k, _| k == "A_B" }, `echo $A_B`, ENV.delete("A_B"), ENV["A_B"], ENV.to_h.class] #=> ["1", 2, true, {"A_B"=>"1"}, "1\n", "1", nil, Hash]
ENV.fetch("NOPE") #=> !KeyError: key not found: "NOPE"
ENV["A"] = 1 #=> !TypeError: no implicit conversion of Integer into String
[`echo a`, $?.success?, %x(exit 3), $?.exitstatus, $CHILD_STATUS.to_i, system("true"), system("false"), system("no-such-program"), $?.exitstatus, system("test", "a b", "=", "a b")] #=> ["a\n", true, "", 3, 768, true, false, nil, 127, true]
`no-such-program x` #=> !Errno::ENOENT: No such file or directory - no-such-program
[IO.popen("echo a").read, IO.popen(["printf", "%s", "a b"], &:read), IO.popen("tr a b", "r+") { |p| p.write("aa"); p.close_write; p.read }, IO.popen({"V" => "1"}, "echo $V >&2", err: [:child, :out], &:read)] #=> ["a\n", "a b", "bb", "1\n"]
o, e, s = Open3.capture3("cat; echo e >&2; exit 2", stdin_data: "i"); [o, e, s.exitstatus, Open3.capture2e("echo a >&2")[0], Open3.capture2({"V" => "v"}, "printenv", "V", chdir: "/")[0]] #=> ["i", "e\n", 2, "a\n", "v\n"]
Open3.popen3("cat") { |i, o, e, t| i.puts "x"; i.close; [o.read, e.read, t.value.success?] } #=> ["x\n", "", true]
$stdout = StringIO.new; puts "a", [], 1; p 1, "b"; print :c; pp({a: 1}); s = $stdout.string; $stdout = STDOUT; s #=> "a\n1\n1\n\"b\"\nc{:a=>1}\n"
[Process.pid == $$, Process.clock_gettime(Process::CLOCK_MONOTONIC).class, Etc.getpwuid(0).name, Etc.getgrnam("root").gid, (Etc.getpwnam("no-one") rescue $!.message), Socket.gethostname.class] #=> [true, Float, "root", 0, "can't find user for no-one", String]
[Timeout.timeout(5) { 1 }, (Timeout.timeout(0.01) { begin; sleep 5; rescue; :swallowed; end } rescue $!), (Timeout.timeout(0.01, IOError, "m") { loop {} } rescue $!.message)] #=> [1, #<Timeout::Error: execution expired>, "m"]
r = []; (Timeout.timeout(0.01) { begin; loop {}; ensure; [1].each { r << _1 }; end } rescue r << $!.class); r #=> [1, Timeout::Error]
s = StringIO.new("éa"); [s.readchar, s.getbyte, s.getbyte, (s.readchar rescue $!.class)] #=> ["é", 97, nil, EOFError]
ENV["A"]="1"; ENV.delete("B") { |k| k*2 } #=> "BB"
File.open("a","w") { |f| f.puts []; f.puts nil; f.puts [1,[2]]; f.putc "a" }; File.read("a") #=> "\n1\n2\na"
File.open("a","w") { |f| f.puts [] }; File.read("a") #=> ""
File.write("a","a\r\nb\r\n"); [File.read("a",mode:"rt"), File.readlines("a",chomp:true), File.open("a","rt",&:read)] #=> ["a\nb\n", ["a", "b"], "a\nb\n"]
File.write("a","é"); File.open("a","r:ISO-8859-1:UTF-8",&:read) #=> "Ã©"
File.open("a","w:ISO-8859-1") { _1.write("é") }; File.binread("a") #=> "\xE9"
File.write("a","é", encoding: "UTF-16LE"); File.binread("a") #=> "\xE9\x00"
FileUtils.mkdir_p("a/b"); FileUtils.rmdir("a/b", parents: true); Dir.glob("*") #=> []
IO.popen("cat > f","w") { |p| p.puts "a"; p.close_write }; File.read("f") #=> "a\n"
`true`; Open3.capture2("false"); $?.exitstatus #=> 0
File.binwrite("a","\xE9\n"); [File.read("a",encoding:"ISO-8859-1:UTF-8"), File.readlines("a",external_encoding:"ISO-8859-1",internal_encoding:"UTF-8")] #=> ["é\n", ["é\n"]]
File.binwrite("a","\uFEFFa"); File.read("a",mode:"r:bom|utf-8") + File.read("a",encoding:"BOM|UTF-8") #=> "aa"
ENV["Q"]="1"; ENV.delete_if.each { |k,_| k=="Q" }; ENV["Q"] #=> nil
s=StringIO.new; s << "a"; s.rewind; s << "bc"; s << "é" << "d"; s.pos=9; s << "e"; s.string #=> "bcéd\u0000\u0000\u0000\u0000e"
s=StringIO.new(+"ab","a"); s << "c"; s.string #=> "abc"
FileUtils.mkdir("a"); File.symlink("a","l"); FileUtils.cp_r("l","m",dereference_root: false); FileUtils.cp_r("l","n"); [File.symlink?("m"),File.symlink?("n")] #=> [true, false]
[caller(99), caller(0,1).size, sleep(0), sleep(1/100r)] #=> [nil, 1, 0, 0]
File.write("s","echo hi $1"); File.chmod(0755,"s"); `./s a` #=> "hi a\n"
File.write("a", "old"); f = File.open("a"); File.write("b", "new"); File.rename("b", "a"); [f.read, f.rewind, f.read(2), File.read("a")] #=> ["old", 0, "ol", "new"]
File.write("a", "1\n2\n"); File.open("a") { |old| File.unlink("a"); File.open("a", "w") { |new| old.each_line { new << _1 } } }; File.read("a") #=> "1\n2\n"
f = File.open("a", "w"); f << "1"; File.rename("a", "b"); File.write("a", "other"); f << "2"; f.close; [File.read("a"), File.read("b")] #=> ["other", "12"]
Dir.mkdir("d"); f, g = File.open("d/a", "w"), File.open("dd", "w"); File.rename("d", "e"); f << "1"; g << "2"; [f, g].each(&:close); [File.read("e/a"), File.read("dd")] #=> ["1", "2"]
f = File.open("a", "w"); File.rename("a", "./a"); (File.rename("absent", "a") rescue nil); f << "1"; f.close; File.read("a") #=> "1"
t = Tempfile.new("t", Dir.pwd); (1..2).map { |n| system("echo #{n} > #{t.path}"); t.rewind; t.read } #=> ["1\n", "2\n"]
[(Dir.chdir("") { 1 } rescue $!.class), (File.realpath("") rescue $!.class)] #=> [Errno::ENOENT, Errno::ENOENT]
Dir.mkdir("d"); FileUtils.touch(%w[d/f d/.g]); [Dir["d/.*"], Dir["d/**/.*"], Dir["*/.*"], Dir.glob("d/**/*", File::FNM_DOTMATCH), Dir.glob("*/f*", File::FNM_DOTMATCH)] #=> [["d/.", "d/.g"], ["d/.g"], ["d/.g"], ["d/.", "d/.g", "d/f"], ["d/f"]]
FileUtils.touch(%w[a.LOG b.log]); Dir.glob("*.log", File::FNM_CASEFOLD) #=> ["b.log"]
File.write("a", "x"); [(File.open("a") { _1.truncate(0) } rescue $!), File.read("a")] #=> [#<IOError: not opened for writing>, "x"]
File.write("a", "x"); File.symlink("a", "l"); [(FileUtils.mv("l", "a") rescue $!), (FileUtils.cp_r("a", ".", remove_destination: true) rescue $!), File.read("a")] #=> [#<ArgumentError: same file: l and a>, #<ArgumentError: same file: a and ./a>, "x"]
