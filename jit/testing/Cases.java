/** The methods that the front end's cases translate, and the classes that lowering tests against. */
class Cases {
  interface Shape { int area(); }
  static class Polygon implements Shape {
    int sides;
    public int area() { return 1; }
    int corners() { return sides; }
  }
  static class Square extends Polygon { public int area() { return 4; } }
  static class Tile extends Square {}
  static final class Circle implements Shape {
    final int radius;
    Circle(int radius) { this.radius = radius; }
    public int area() { return 3; }
  }
  static class Counter { static int count; }

  volatile int flag;
  int plain;

  static long arithmetic(int a, long b) { return (a + b) * (a >>> 3) - (byte) a; }
  static int folded(int a) { int six = 6; return a * (six * 7 - 41) + (six > 5 ? 0 : a); }
  static int divide(int a, int b) { return a / b; }
  static int seventh(long a, long b, long c, int d) { return d; }
  static int field(Polygon p) { return p.sides + p.sides; }
  static int element(int[] a, int i) { return a[i]; }
  static void store(Polygon[] a, Polygon p) { a[0] = p; }
  static int[] array(int n) { return new int[n]; }
  static int count() { return Counter.count; }
  static Square cast(Polygon p) { return (Square) p; }
  static boolean isShape(Object o) { return o instanceof Shape; }
  static int max(int a, int b) { return Math.max(a, b); }
  int publish() { plain = 1; flag = 2; return flag; }
  static Circle circle(int radius) { return new Circle(radius); }

  static int sign(int a) { if (a < 0) return -1; return 1; }
  static boolean less(double a, double b) { return a < b; }
  static int sum(int n) { int sum = 0; while (n > 0) sum += n--; return sum; }
  static int dense(int a) {
    switch (a) { case 1: return 10; case 2: return 20; case 3: return 30; case 5: return 50; default: return 0; }
  }
  static int sparse(int a) { switch (a) { case 7: return 1; case 7000: return 2; default: return 0; } }
  static native int opaque();
  static int caught() { try { return opaque(); } catch (ArithmeticException e) { return -1; } }
  static void raise(Error e) { throw e; }
  synchronized int lockedMethod() { return plain; }
  static void lockedBlock(Cases c) { synchronized (c) { c.plain = 1; } }

  static int half(int a, int b) { return divide(a, b) + 1; }
  static int large(int a) {
    int zero = 0;
    zero *= a; zero *= a; zero *= a; zero *= a; zero *= a; zero *= a; zero *= a;
    zero *= a; zero *= a; zero *= a; zero *= a; zero *= a; zero *= a; zero *= a;
    return a + zero;
  }
  static int callLarge(int a) { return large(a); }
  static int endless(int a) { return endless(a + 1); }
  static int corners(Polygon p) { return p.corners(); }
  static int virtualArea(Polygon p) { return p.area(); }
  static int squareArea(Square s) { return ((Polygon) s).area(); }
  static int interfaceArea(Shape s) { return s.area(); }

  static int signs(int a, int b) { return sign(a) + sign(b); }
  static int radius(Object o) { return ((Circle) o).radius; }
  static int checkedArea(Shape s) { return radius(s) + s.area(); }
  static int perhapsCheckedArea(Shape s, boolean checks) { return (checks ? radius(s) : 0) + s.area(); }
  static int areaIfAlike(Shape s, Circle c) { return s.getClass() == c.getClass() ? s.area() : 0; }
  static int boundless(int a) { return boundless(a) + boundless(a + 1); }
  static int coldThenHot(int a, int n) { a = sign(a); while (n-- > 0) for (int i = 0; i < n; i++) a += boundless(a); return a; }
}
