import NearbyDBus
import NearbySystem

/// One connection to NetworkManager. What is activated over it is taken down when it closes, however that comes.
struct NetworkManager: Sendable {
  static let service: String = "org.freedesktop.NetworkManager"
  static let root: BusInterface = BusInterface(service, at: "/org/freedesktop/NetworkManager")

  let bus: BusConnection

  init() async throws { bus = try await BusConnection(to: .system) }

  /// Such as `Device` or `Connection.Active`, at an object's path.
  static func interface(_ name: String, at path: String) -> BusInterface {
    BusInterface("\(service).\(name)", at: path, of: service)
  }

  func text(_ property: String, of interface: BusInterface) async throws -> String {
    try await bus.property(property, of: interface)?.text ?? ""
  }

  /// Nil where the property names no object.
  func path(_ property: String, of interface: BusInterface) async throws -> String? {
    let path = try await text(property, of: interface)
    return path.count > 1 ? path : nil
  }

  func paths(_ property: String, of interface: BusInterface) async throws -> [String] {
    try await bus.property(property, of: interface)?.elements.compactMap(\.text) ?? []
  }

  func number(_ property: String, of interface: BusInterface) async throws -> UInt32 {
    if case .uint32(let number) = try await bus.property(property, of: interface) { number } else { 0 }
  }

  /// Whether this user may add a profile of their own and activate it, with no password.
  var permitsProfiles: Bool {
    get async throws {
      let granted = try await bus.call("GetPermissions", of: Self.root).values.first?.elements ?? []
      return ["network-control", "settings.modify.own"].allSatisfy {
        granted.contains(.entry(.string("\(Self.service).\($0)"), .string("yes")))
      }
    }
  }

  /// Asks until there is an answer.
  ///
  /// - Throws: `WiFiObstacle.failed` after `limit`.
  func poll<Value: Sendable>(upTo limit: Duration, _ ask: @escaping @Sendable () async throws -> Value?)
    async throws -> Value
  {
    let answer = try await withTimeout(limit) {
      while true {
        if let value = try await ask() { return value }
        try await Task.sleep(for: WiFiLimits.poll)
      }
    }
    guard let answer else { throw WiFiObstacle.failed }
    return answer
  }
}

extension WiFiObstacle {
  package init(_ error: any Error) {
    let isDenial = (error as? BusError)?.name.hasSuffix("Denied") == true
    self = error as? WiFiObstacle ?? (isDenial ? .notPermitted : .failed)
  }
}
