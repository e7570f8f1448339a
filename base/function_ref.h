#ifndef TENON_BASE_FUNCTION_REF_H_
#define TENON_BASE_FUNCTION_REF_H_

#include <type_traits>
#include <utility>

namespace tenon {

// A borrowed callable, for parameters. It stands in for absl::FunctionRef in
// headers that most of the tree includes, where <functional> is too slow to
// compile.
template <typename Signature>
class FunctionRef;

template <typename Result, typename... Arguments>
class FunctionRef<Result(Arguments...)> {
 public:
  template <typename Callable>
    requires std::is_invocable_r_v<Result, const Callable&, Arguments...>
  FunctionRef(const Callable& callable)  // NOLINT(google-explicit-constructor)
      : callable_(&callable),
        invoke_([](const void* erased, Arguments... arguments) -> Result {
          return (*static_cast<const Callable*>(erased))(
              std::forward<Arguments>(arguments)...);
        }) {}

  Result operator()(Arguments... arguments) const {
    return invoke_(callable_, std::forward<Arguments>(arguments)...);
  }

 private:
  const void* callable_;
  Result (*invoke_)(const void*, Arguments...);
};

}  // namespace tenon

#endif  // TENON_BASE_FUNCTION_REF_H_
