/// The type of a record, or of the records that a question asks for.
struct RecordType: Hashable, Sendable {
  let rawValue: UInt16

  static let a: RecordType = RecordType(rawValue: 1)
  static let ptr: RecordType = RecordType(rawValue: 12)
  static let txt: RecordType = RecordType(rawValue: 16)
  static let aaaa: RecordType = RecordType(rawValue: 28)
  static let srv: RecordType = RecordType(rawValue: 33)
  static let nsec: RecordType = RecordType(rawValue: 47)
  static let any: RecordType = RecordType(rawValue: 255)
}

/// A name and a type, in the Internet class.
struct DNSQuestion: Hashable, Sendable {
  let name: DNSName
  let type: RecordType
}

/// One fact about a name, in the Internet class.
struct DNSRecord: Hashable, Sendable {
  enum Content: Hashable, Sendable {
    /// 4 or 16 bytes.
    case address([UInt8])
    case pointer(DNSName)
    case service(port: UInt16, host: DNSName)
    /// Strings of at most 255 bytes.
    case text([[UInt8]])
    /// The name has these types, all below 256, and no others. Written, never read.
    case onlyTypes(Set<RecordType>)
  }

  let name: DNSName
  let content: Content

  var type: RecordType {
    switch content {
    case .address(let ip): ip.count == 4 ? .a : .aaaa
    case .pointer: .ptr
    case .service: .srv
    case .text: .txt
    case .onlyTypes: .nsec
    }
  }

  /// The question that it answers.
  var question: DNSQuestion { DNSQuestion(name: name, type: type) }
}

/// A record as a message carries it.
struct DNSAnswer: Hashable, Sendable {
  let record: DNSRecord
  /// Seconds for which it holds. Zero withdraws it.
  var ttl: UInt32
  /// Whether it replaces older records of its name and type (RFC 6762 §10.2).
  var flushesCache: Bool = false
}
