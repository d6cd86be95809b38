import Glibc

/// A shell pattern for one name, as `fnmatch` reads it. It goes by bytes, whatever the program's locale.
package struct Wildcard: Sendable {
  /// The C locale is never changed or freed.
  private nonisolated(unsafe) static let bytewise: locale_t? = newlocale(0, "C", nil)

  private let pattern: [CChar]

  package init(_ pattern: [UInt8]) { self.pattern = pattern.map(CChar.init(truncatingIfNeeded:)) + [0] }

  package func matches(_ name: ArraySlice<UInt8>) -> Bool {
    let previous = uselocale(Self.bytewise)
    defer { uselocale(previous) }
    return withUnsafeTemporaryAllocation(of: CChar.self, capacity: name.count + 1) { text in
      text[text.initialize(fromContentsOf: name.lazy.map(CChar.init(truncatingIfNeeded:)))] = 0
      return text.baseAddress.map { fnmatch(pattern, $0, 0) } == 0
    }
  }
}
