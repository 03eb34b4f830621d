# Threads, fibers, a signal, a child process and an overflowing stack, for Ruby.
def deeper(depth) = deeper(depth + 1) + 1

signals = Queue.new
trap("USR1") { signals << "signalled" }
Process.kill("USR1", Process.pid)
puts signals.pop
squares = Enumerator.new { |out| (1..).each { |n| out << n * n } }
p Array.new(5) { squares.next }
p (1..4).map { |n| Thread.new { (1..5000).map { |i| (i * n).to_s }.uniq.size } }.map(&:value)
Process.wait(fork { exit!(3) })
p $?.exitstatus
begin
  deeper(0)
rescue SystemStackError => error
  puts error.message
end
