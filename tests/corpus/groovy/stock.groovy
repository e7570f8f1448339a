trait Priced {
    BigDecimal worth() { price * count }
}

class Item implements Priced {
    String name
    BigDecimal price
    int count
}

Integer.metaClass.dozen = { -> delegate * 12 }
def items = (1..3000).collect { new Item(name: "item${it % 7}", price: it / 8, count: (it % 5).dozen()) }
def totals = items.groupBy { it.name }.collectEntries { name, group -> [name, group*.worth().sum()] }.sort()
println totals

def page = new StringWriter()
new groovy.xml.MarkupBuilder(page).stock { totals.take(2).each { name, worth -> item(name: name, worth) } }
println page

def fibonacci
fibonacci = { n -> n < 2 ? n as BigInteger : fibonacci(n - 1) + fibonacci(n - 2) }.memoize()
println((0..150).collect(fibonacci).last())
println((1..40).sum { new GroovyShell().evaluate("(1..$it).inject(0) { sum, n -> sum + n * n }") })
