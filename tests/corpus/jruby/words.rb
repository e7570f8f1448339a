Point = Struct.new(:x, :y) do
  def +(other)
    Point.new(x + other.x, y + other.y)
  end
end
p (1..100_000).map { |i| Point.new(i, i % 7) }.reduce(:+)

primes = Enumerator.new do |out|
  (2..).each { |n| out << n if (2..Integer.sqrt(n)).none? { |d| (n % d).zero? } }
end
p Array.new(300) { primes.next }.last

class Echo
  def method_missing(name, *arguments)
    "#{name}(#{arguments.join(', ')})"
  end
end
File.write('calls.txt', (1..2000).map { |i| Echo.new.send("size#{i % 3}", i, 2**(i % 90)) }.join("\n"))
p File.stat('calls.txt').size
p 4.times.map { Thread.new { File.read('calls.txt').scan(/size(\d)/).flatten.group_by(&:itself).transform_values(&:size) } }.map(&:value).uniq
p java.util.TreeMap.new('b' => 2, 'a' => 1).first_key
