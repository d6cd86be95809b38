import NearbySystem
import NearbyTransfer

/// Word of an update that is still being listed, on which its receiver can begin to look at the copies.
struct AdvanceNotice: Hashable, Sendable {
  static let tokenBytes: Int = 16

  /// The offer that follows repeats it.
  let token: [UInt8]
  /// As in that offer.
  var folder: RelativePath?
  var names: [FileName]
}

extension AdvanceNotice {
  private enum Field: UInt64 {
    case name = 2
    case folder = 9
    case token = 66
  }

  init(decoding bytes: [UInt8]) throws {
    var (token, folder, names): ([UInt8], RelativePath?, [FileName]) = ([], nil, [])
    try ByteReader.reading(bytes) {
      try $0.fields { (field: Field, value) in
        switch field {
        case .name where names.count < FileLimits.offeredNames: names.append(try value.fileName())
        case .name: throw MalformedData("it lists too many names")
        case .folder: folder = try value.relativePath()
        case .token: token = value.bytes
        }
      }
    }
    guard token.count == Self.tokenBytes else { throw MalformedData("it has no token") }
    self.init(token: token, folder: folder, names: names)
  }

  var encoded: [UInt8] {
    ByteWriter { writer in
      for name in names { writer.field(Field.name, name.bytes) }
      if let folder { writer.field(Field.folder, folder.bytes) }
      writer.field(Field.token, token)
    }.bytes
  }
}
