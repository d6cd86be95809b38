import NearbySystem

/// Values into and out of sd-bus's messages.
extension BusLibrary {
  func write(_ value: BusValue, to message: Message) throws {
    func basic(_ bytes: UnsafeRawPointer) throws {
      try checked(append(message, value.typeSignature.utf8CString[0], bytes))
    }
    func number(_ number: some BitwiseCopyable) throws { try withUnsafePointer(to: number) { try basic($0) } }
    func container(_ kind: Unicode.Scalar, _ members: [BusValue], of contents: String? = nil) throws {
      let contents = contents ?? members.map(\.typeSignature).joined()
      try checked(openContainer(message, CChar(kind.value), contents))
      for member in members { try write(member, to: message) }
      try checked(closeContainer(message))
    }
    switch value {
    case .bool(let flag): try number(Int32(flag ? 1 : 0))
    case .byte(let value): try number(value)
    case .int16(let value): try number(value)
    case .uint16(let value): try number(value)
    case .int32(let value): try number(value)
    case .uint32(let value): try number(value)
    case .int64(let value): try number(value)
    case .uint64(let value): try number(value)
    case .double(let value): try number(value)
    case .string(let text), .objectPath(let text), .signature(let text):
      try text.withCString { try basic($0) }
    case .array(let element, let members): try container("a", members, of: element)
    case .structure(let members): try container("r", members)
    case .entry(let key, let value): try container("e", [key, value])
    case .variant(let value): try container("v", [value])
    }
  }

  /// - Throws: `BusError` if the message is one.
  func decode(_ message: Message) throws -> BusMessage {
    func text(_ pointer: Text?) -> String { pointer.map { String(cString: $0) } ?? "" }
    if let error = error(message) { throw BusError(name: text(error[0]), description: text(error[1])) }
    return BusMessage(
      sender: text(sender(message)), path: text(path(message)), interface: text(interface(message)),
      member: text(member(message)), values: try remainingValues(in: message))
  }

  /// sd-bus bounds how deep containers nest.
  private func remainingValues(in message: Message) throws -> [BusValue] {
    var values: [BusValue] = []
    var (kind, contents): (CChar, Text?) = (0, nil)
    while try checked(peek(message, &kind, &contents)) > 0 {
      values.append(
        try nextValue(in: message, kind: kind, contents: contents.map { String(cString: $0) } ?? ""))
    }
    return values
  }

  private func nextValue(in message: Message, kind: CChar, contents: String) throws -> BusValue {
    func basic<Value: BitwiseCopyable>() throws -> Value {
      var storage: UInt64 = 0
      try checked(read(message, kind, &storage))
      return withUnsafeBytes(of: storage) { $0.load(as: Value.self) }
    }
    func text() throws -> String { String(cString: try basic() as Text) }
    func members() throws -> [BusValue] {
      try checked(enterContainer(message, kind, contents))
      defer { _ = exitContainer(message) }
      return try remainingValues(in: message)
    }
    switch Unicode.Scalar(UInt8(truncatingIfNeeded: kind)) {
    case "b": return .bool(try basic() as Int32 != 0)
    case "y": return .byte(try basic())
    case "n": return .int16(try basic())
    case "q": return .uint16(try basic())
    case "i": return .int32(try basic())
    case "u": return .uint32(try basic())
    case "x": return .int64(try basic())
    case "t": return .uint64(try basic())
    case "d": return .double(try basic())
    case "s": return .string(try text())
    case "o": return .objectPath(try text())
    case "g": return .signature(try text())
    case "a": return .array(of: contents, try members())
    case "r": return .structure(try members())
    case "e": if case let pair = try members(), pair.count == 2 { return .entry(pair[0], pair[1]) }
    case "v": if let value = try members().first { return .variant(value) }
    default: break
    }
    throw SystemError("sd-bus", .unsupported)
  }
}
