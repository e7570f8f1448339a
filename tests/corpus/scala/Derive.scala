import scala.concurrent._
import scala.concurrent.duration.Duration
import ExecutionContext.Implicits.global

sealed trait Term {
  def +(other: Term): Term = Sum(this, other)
  def *(other: Term): Term = Product(this, other)
}
case object X extends Term
case class Number(value: BigInt) extends Term
case class Sum(left: Term, right: Term) extends Term
case class Product(left: Term, right: Term) extends Term

object Derive {
  import scala.language.implicitConversions
  implicit def number(value: Int): Term = Number(value)

  def derive(term: Term): Term = term match {
    case X => 1
    case Number(_) => 0
    case Sum(left, right) => derive(left) + derive(right)
    case Product(left, right) => derive(left) * right + left * derive(right)
  }

  def at(x: BigInt)(term: Term): BigInt = term match {
    case X => x
    case Number(value) => value
    case Sum(left, right) => at(x)(left) + at(x)(right)
    case Product(left, right) => at(x)(left) * at(x)(right)
  }

  def main(arguments: Array[String]): Unit = {
    val polynomial = (1 to 12).map(X + _).reduce(_ * _)
    val values = Future.traverse(Stream.iterate(polynomial)(derive).take(6).toList)(term => Future(at(3)(term)))
    println(Await.result(values, Duration.Inf))
  }
}
