sealed trait Tree[+A]
case object Leaf extends Tree[Nothing]
case class Node[A](left: Tree[A], value: A, right: Tree[A]) extends Tree[A]

object Short {
  def values[A](tree: Tree[A]): List[A] = tree match {
    case Leaf => Nil
    case Node(left, value, right) => values(left) ::: value :: values(right)
  }

  def squares(tree: Tree[Int]) = for (n <- values(tree) if n > 0) yield n * n
}
