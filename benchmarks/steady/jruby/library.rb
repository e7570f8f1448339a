Loan = Struct.new(:reader, :title, :days)

class Shelf
  include Enumerable
  Node = Struct.new(:title, :copies, :left, :right)

  def <<(title)
    @root = insert(@root, title)
    self
  end

  def each(&block) = walk(@root, &block)

  private

  def insert(node, title)
    return Node.new(title, 1) unless node
    case title <=> node.title
    when -1 then node.left = insert(node.left, title)
    when 1 then node.right = insert(node.right, title)
    else node.copies += 1
    end
    node
  end

  def walk(node, &block)
    return unless node
    walk(node.left, &block)
    yield node.title, node.copies
    walk(node.right, &block)
  end
end

class Report
  def fine(loan, grace: 14)
    case loan.days - grace
    when ..0 then 0
    when 1..7 then 25
    else (loan.days * 7.5).round
    end
  end

  def call(text)
    words = text.split
    shelf = words.inject(Shelf.new, :<<)
    loans = words.each_slice(2).with_index.map { |(reader, title), i| Loan.new(reader.to_sym, title, i * 7 % 31) }
    fines = loans.each_with_object(Hash.new(0)) { |loan, sums| sums[loan.reader] += fine(loan, grace: 10) }
    debtors = fines.select { |_, sum| sum.positive? }.sort_by { |reader, sum| [-sum, reader] }.first(100)
    popular = shelf.select { |title, copies| copies > 1 && title =~ /^[b-p].*[aeo]$/ }.map(&:first)
    lengths = loans.group_by { |loan| loan.title.size }.transform_values { |group| group.sum(&:days) }
    lines = debtors.map { |reader, sum| "#{reader.to_s.capitalize.ljust(8)} #{format('%6.2f', sum / 100.0)}" }
    [lines.join("\n"), popular.map { |title| title.gsub(/[aeiou]/, &:upcase) }.join(','), lengths.sort.inspect].join
  end
end

Report.new
