data class Item(val name: String, val cents: Int)

fun main() {
    val items = listOf(Item("tea", 250), Item("milk", 99))
    println("total ${items.sumOf { it.cents }} on ${System.getProperty("java.vm.vendor")}")
}
