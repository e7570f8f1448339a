// Math's powers, roots and logarithms, for the interpreter and compiled code
// alike.
//
// The library's own versions are those of StrictMath, which are several times
// slower. The C library's would have to be loaded, and differ among systems.
// These err by under 0.6 ulp, or one ulp if the result is subnormal.

#ifndef TENON_VM_MATH_EXPONENTIALS_H_
#define TENON_VM_MATH_EXPONENTIALS_H_

namespace tenon::vm::math {

double Exp(double x);
double Log(double x);
double Log10(double x);
double Pow(double x, double y);
double Cbrt(double x);
// It errs by under one ulp, where Java allows 2.5.
double Tanh(double x);

}  // namespace tenon::vm::math

#endif  // TENON_VM_MATH_EXPONENTIALS_H_
