import scala.util.parsing.combinator.JavaTokenParsers

object Calculator extends JavaTokenParsers:
  def sum: Parser[Int] = chainl1(product, "+" ^^^ ((_: Int) + (_: Int)) | "-" ^^^ ((_: Int) - (_: Int)))
  def product: Parser[Int] = chainl1(factor, "*" ^^^ ((_: Int) * (_: Int)))
  def factor: Parser[Int] = wholeNumber ^^ (_.toInt) | "(" ~> sum <~ ")"

  def main(arguments: Array[String]): Unit = println(parseAll(sum, "2 * (3 + 4) * 5 - 28"))
