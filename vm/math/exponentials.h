// Math.exp, Math.log and Math.pow, for the interpreter and compiled code alike.
//
// The library's own versions are those of StrictMath, which are several times
// slower. The C library's would have to be loaded, and differ among systems.
// These err by under 0.6 ulp, or one ulp if the result is subnormal.

#ifndef TENON_VM_MATH_EXPONENTIALS_H_
#define TENON_VM_MATH_EXPONENTIALS_H_

namespace tenon::vm::math {

double Exp(double x);
double Log(double x);
double Pow(double x, double y);

}  // namespace tenon::vm::math

#endif  // TENON_VM_MATH_EXPONENTIALS_H_
