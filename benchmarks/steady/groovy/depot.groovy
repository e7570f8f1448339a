class Money implements Comparable {
  long cents
  def plus(other) { new Money(cents: cents + other.cents) }
  def multiply(factor) { new Money(cents: cents * factor) }
  int compareTo(other) { cents <=> other.cents }
  String toString() { "${cents.intdiv(100)}.${(cents % 100).toString().padLeft(2, '0')}" }
}

trait Shipped {
  def label
  def postage() { new Money(cents: 90 + weight() * 3) }
}

class Letter implements Shipped {
  def weight() { label.size() }
}

class Parcel implements Shipped {
  def contents = []
  def leftShift(item) { contents << item; this }
  def weight() { contents.sum(20) { it.size() * 7 } }
}

def zone(item) {
  switch (item.weight()) {
    case 0..5: return 'local'
    case { it % 2 == 0 }: return 'air'
    default: return item.label ==~ /[b-m].*/ ? 'rail' : 'sea'
  }
}

return { words ->
  def items = words.collate(3).withIndex().collect { group, i ->
    i % 3 ? new Letter(label: group[0]) : group.inject(new Parcel(label: group[-1])) { parcel, word -> parcel << word }
  }
  def takings = [:].withDefault { new Money() }
  for (item in items) takings[item.label.take(2)] += item.postage() * 2
  def zones = items.groupBy { zone(it) }.collectEntries { name, group -> [name, group*.postage().max()] }
  def frequent = words.countBy { it }.findAll { it.value > 2 }.sort { a, b -> b.value <=> a.value ?: a.key <=> b.key }
  def steps = 0
  for (start in 1..200) {
    for (def n = start; n != 1; steps++) n = n % 2 ? 3 * n + 1 : n.intdiv(2)
  }
  [takings.collect { key, money -> "${key.capitalize()}: $money" }.join(', '), zones, frequent.keySet().take(20), steps]
}
