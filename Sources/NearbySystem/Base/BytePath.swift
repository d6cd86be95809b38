/// A file name or path as the kernel sees it: bytes, compared as bytes.
///
/// A `String` would replace invalid UTF-8 and equate composed and decomposed spellings.
@usableFromInline
package struct BytePath: Hashable, Comparable, Sendable {
  package static let separator: UInt8 = UInt8(ascii: "/")

  package var bytes: [UInt8]

  @usableFromInline
  package init(_ bytes: [UInt8]) { self.bytes = bytes }

  /// Inlinable because it runs for every file, and unspecialised it is ten times as slow.
  @inlinable
  package init(_ bytes: some Sequence<UInt8>) { self.init(Array(bytes)) }

  package init(_ text: String) { bytes = Array(text.utf8) }

  package var isEmpty: Bool { bytes.isEmpty }

  package var isAbsolute: Bool { bytes.first == Self.separator }

  /// The non-empty parts between separators.
  package var components: [BytePath] { bytes.split(separator: Self.separator).map(BytePath.init) }

  package var lastComponent: BytePath? { bytes.split(separator: Self.separator).last.map(BytePath.init) }

  /// The folder that holds the last component: `.` for a bare name.
  package var parent: BytePath {
    guard let last = bytes.split(separator: Self.separator).last else { return self }
    guard last.startIndex > 0 else { return "." }
    return BytePath(bytes[..<max(1, last.startIndex - 1)])
  }

  package func appending(_ component: BytePath) -> BytePath {
    var whole: [UInt8] = []
    whole.reserveCapacity(bytes.count + 1 + component.bytes.count)
    whole += bytes
    if !isEmpty, bytes.last != Self.separator { whole.append(Self.separator) }
    whole += component.bytes
    return BytePath(whole)
  }

  @usableFromInline
  package static func < (left: BytePath, right: BytePath) -> Bool {
    left.bytes.lexicographicallyPrecedes(right.bytes)
  }

  /// Runs a system call on the path. A NUL, at which C would cut the path short, fails it.
  func checked<Result: FixedWidthInteger>(
    _ call: String, _ body: (UnsafePointer<CChar>) -> Result
  ) throws(SystemError) -> Result {
    guard !bytes.contains(0) else { throw SystemError(call, .invalidArgument) }
    return try NearbySystem.checked(call) { withCString(body) }
  }

  func withCString<Result>(_ body: (UnsafePointer<CChar>) -> Result) -> Result {
    withUnsafeTemporaryAllocation(byteCount: bytes.count + 1, alignment: 1) { text in
      bytes.withUnsafeBytes { text.copyMemory(from: $0) }
      text[bytes.count] = 0
      return body(text.baseAddress!.assumingMemoryBound(to: CChar.self))
    }
  }
}

extension BytePath: ExpressibleByStringInterpolation {
  @usableFromInline
  package init(stringLiteral text: String) { self.init(text) }
}

extension BytePath: CustomStringConvertible {
  /// The path as text, with `\xNN` for each byte that is not UTF-8. Control characters stay.
  @usableFromInline
  package var description: String {
    if let text = String(validating: bytes, as: UTF8.self) { return text }
    var text = ""
    var rest = bytes[...]
    while let first = rest.first {
      let scalar = (1...4).lazy.compactMap { String(validating: rest.prefix($0), as: UTF8.self) }.first
      text += scalar ?? "\\x" + String(first, radix: 16, uppercase: true)
      rest = rest.dropFirst(scalar?.utf8.count ?? 1)
    }
    return text
  }
}

extension BytePath {
  /// Whether its first component is `~`, which people write for the home folder.
  package var startsAtHome: Bool { bytes.prefix { $0 != Self.separator }.elementsEqual("~".utf8) }

  /// The path with `home` in place of a first component of `~`.
  package func expandingHome(to home: BytePath? = CurrentProcess.homeFolder) -> BytePath {
    guard startsAtHome, let home else { return self }
    return BytePath(home.bytes + bytes.dropFirst())
  }
}
