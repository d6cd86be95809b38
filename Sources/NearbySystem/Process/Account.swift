import Glibc

/// The system's users or its groups. A look-up blocks, as it may ask a directory server.
package enum Account: Hashable, Sendable {
  case user, group

  /// Room for a record, which for a group holds the names of all its members.
  private static let recordBytes: Int = 1 << 20

  package func name(of id: UInt32) -> BytePath? {
    func text(_ name: UnsafeMutablePointer<CChar>) -> BytePath {
      BytePath(UnsafeRawBufferPointer(start: name, count: strlen(name)))
    }
    return switch self {
    case .user: Self.find(passwd(), by: { getpwuid_r(id, $0, $1, $2, $3) }, taking: { text($0.pw_name) })
    case .group:
      Self.find(Glibc.group(), by: { getgrgid_r(id, $0, $1, $2, $3) }, taking: { text($0.gr_name) })
    }
  }

  package func id(named name: BytePath) -> UInt32? {
    guard !name.bytes.contains(0) else { return nil }
    return name.withCString { name in
      switch self {
      case .user: Self.find(passwd(), by: { getpwnam_r(name, $0, $1, $2, $3) }, taking: \.pw_uid)
      case .group: Self.find(Glibc.group(), by: { getgrnam_r(name, $0, $1, $2, $3) }, taking: \.gr_gid)
      }
    }
  }

  private static func find<Record, Value>(
    _ blank: Record,
    by call: (
      UnsafeMutablePointer<Record>, UnsafeMutablePointer<CChar>, Int,
      UnsafeMutablePointer<UnsafeMutablePointer<Record>?>
    ) -> Int32,
    taking value: (Record) -> Value
  ) -> Value? {
    withUnsafeTemporaryAllocation(of: CChar.self, capacity: recordBytes) { room in
      var (record, found): (Record, UnsafeMutablePointer<Record>?) = (blank, nil)
      return call(&record, room.baseAddress!, room.count, &found) == 0 && found != nil ? value(record) : nil
    }
  }
}
