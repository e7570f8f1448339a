import kotlinx.cli.ArgParser
import kotlinx.cli.ArgType
import kotlinx.cli.default
import kotlinx.cli.vararg

fun main(args: Array<String>) {
    val parser = ArgParser("greet")
    val times by parser.option(ArgType.Int, shortName = "n").default(1)
    val names by parser.argument(ArgType.String).vararg()
    parser.parse(args)
    println(names.joinToString { "hello ".repeat(times) + it })
}
