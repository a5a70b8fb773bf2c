@groovy.transform.Canonical
class Island { String name; BigDecimal area }

def islands = [north: 1.5, south: 12.25].collect { name, area -> new Island(name, area) }
Integer.metaClass.doubled = { -> delegate * 2 }
println "${islands.max { it.area }} ${islands*.area.sum()} ${21.doubled()}"
