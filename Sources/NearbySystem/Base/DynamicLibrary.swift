import Glibc

/// A shared library that is loaded when first needed, so that other runs do not pay for it at start-up.
///
/// It stays loaded until the process ends.
package struct DynamicLibrary {
  /// The loader's own account of what is missing.
  package struct Failure: Error, CustomStringConvertible {
    package let description: String = dlerror().map { String(cString: $0) } ?? "unknown loader error"
  }

  private let handle: UnsafeMutableRawPointer

  /// `name` includes the major version, as in `libz.so.1`.
  package init(_ name: String) throws(Failure) {
    guard let handle = dlopen(name, RTLD_LAZY | RTLD_LOCAL) else { throw Failure() }
    self.handle = handle
  }

  /// `Function` must be the `@convention(c)` type that the library's header declares.
  package func function<Function>(_ name: String) throws(Failure) -> Function {
    guard let address = dlsym(handle, name) else { throw Failure() }
    return unsafeBitCast(address, to: Function.self)
  }
}
