import NearbySystem

/// What the two ends say to each other about direct Wi-Fi. `nearby-protocol(7)` describes each.
enum WiFiMessage: Equatable {
  case radio(RadioReport)
  /// The guest may leave its network.
  case ready(attempt: Int)
  /// The host's access point is up.
  case network(attempt: Int, WiFiCredentials)
  /// Attempt 0 is the survey of the radios.
  case failed(attempt: Int, WiFiObstacle)
}

extension WiFiMessage {
  private enum Kind: UInt64 {
    case radio = 1
    case ready, network, failed
  }

  private enum Field: UInt64 {
    case kind = 1
    case attempt, use, hostable, joinable, directAddress, credentials, obstacle
  }

  /// - Throws: `MalformedData`.
  init(_ bytes: [UInt8]) throws {
    var fields: [Field: [UInt8]] = [:]
    try ByteReader.reading(bytes) { try $0.fields { (field: Field, value) in fields[field] = value.bytes } }
    func number(_ field: Field) throws -> UInt64 {
      try ByteReader.reading(fields[field] ?? []) { try $0.varint() }
    }
    func attempt() throws -> Int { Int(clamping: try number(.attempt)) }
    func channels(_ field: Field) -> Set<WiFiChannel> {
      Set(fields[field]?.compactMap(WiFiChannel.init) ?? [])
    }

    switch Kind(rawValue: try number(.kind)) {
    case .radio:
      self = .radio(
        RadioReport(
          use: RadioReport.Use(rawValue: try number(.use)) ?? .keepsNetwork, hostable: channels(.hostable),
          joinable: channels(.joinable), directAddress: try fields[.directAddress].map(DirectAddress.init)))
    case .ready: self = .ready(attempt: try attempt())
    case .network:
      self = .network(attempt: try attempt(), try WiFiCredentials(bytes: fields[.credentials] ?? []))
    case .failed:
      self = .failed(attempt: try attempt(), WiFiObstacle(rawValue: try number(.obstacle)) ?? .failed)
    case nil: throw MalformedData("a message about Wi-Fi is of no known kind")
    }
  }

  var encoded: [UInt8] {
    ByteWriter { body in
      func begin(_ kind: Kind, attempt: Int?) {
        body.field(Field.kind, number: kind.rawValue)
        if let attempt { body.field(Field.attempt, number: attempt) }
      }
      switch self {
      case .radio(let report):
        begin(.radio, attempt: nil)
        body.field(Field.use, number: report.use.rawValue)
        body.field(Field.hostable, report.hostable.map(\.rawValue).sorted())
        body.field(Field.joinable, report.joinable.map(\.rawValue).sorted())
        if let address = report.directAddress { body.field(Field.directAddress, address.bytes) }
      case .ready(let attempt): begin(.ready, attempt: attempt)
      case .network(let attempt, let credentials):
        begin(.network, attempt: attempt)
        body.field(Field.credentials, credentials.bytes)
      case .failed(let attempt, let obstacle):
        begin(.failed, attempt: attempt)
        body.field(Field.obstacle, number: obstacle.rawValue)
      }
    }.bytes
  }
}
