package sums

import scala.annotation.tailrec
import scala.util.Try

enum Term[+A]:
  case Literal(value: A)
  case Name(text: String)
  case Apply(operator: Char, left: Term[A], right: Term[A])

trait Show[-A]:
  extension (value: A) def show: String

given Show[Int] = _.toString

class Calculator[A: Show](bindings: Map[String, A])(using number: Integral[A]):
  import Term.*
  import number.mkNumericOps

  def evaluate(term: Term[A]): Either[String, A] = term match
    case Literal(value) => Right(value)
    case Name(text) => bindings.get(text).toRight(s"nothing is called $text")
    case Apply(operator, left, right) =>
      for
        a <- evaluate(left)
        b <- evaluate(right)
        result <- Try(if operator == '+' then a + b else a / b).toEither.left.map(_.getMessage)
      yield result

  @tailrec final def names(pending: List[Term[A]], found: Vector[String] = Vector.empty): Vector[String] =
    pending match
      case Nil => found
      case Name(text) :: rest => names(rest, found :+ text)
      case Apply(_, left, right) :: rest => names(left :: right :: rest, found)
      case _ :: rest => names(rest, found)

  def report(terms: Seq[Term[A]]): String = terms.flatMap(evaluate(_).toOption).sorted.map(_.show).mkString(", ")
