// Math.sin, Math.cos and Math.tan, for the interpreter and compiled code alike.
// They err by under 0.6 ulp, whatever the argument's size.

#ifndef TENON_VM_MATH_TRIGONOMETRY_H_
#define TENON_VM_MATH_TRIGONOMETRY_H_

namespace tenon::vm::math {

double Sin(double x);
double Cos(double x);
double Tan(double x);

}  // namespace tenon::vm::math

#endif  // TENON_VM_MATH_TRIGONOMETRY_H_
