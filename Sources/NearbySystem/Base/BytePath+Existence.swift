import Glibc

extension BytePath {
  /// Whether anything can be found at the path just now. A hint only: never check before opening.
  package var exists: Bool { (try? checked("access") { access($0, F_OK) }) != nil }
}
