import NearbySystem

extension BusConnection {
  /// Serves an object that has only properties, for as long as the connection lasts.
  ///
  /// `properties` answers each `GetAll`, on the poller's thread, and must not use the connection.
  package func serve(at path: String, properties: @escaping @Sendable () -> [String: BusValue]) throws {
    let object = ServedObject(library: library, properties: properties)
    let handler: BusLibrary.Handler = { call, object, _ in
      Unmanaged<ServedObject>.fromOpaque(object).takeUnretainedValue().answer(call)
    }
    try withBus(keeping: object) { bus in
      try library.checked(
        library.addObject(bus, nil, path, handler, Unmanaged.passUnretained(object).toOpaque()))
    }
  }
}

private final class ServedObject: Sendable {
  private let library: BusLibrary
  private let properties: @Sendable () -> [String: BusValue]

  init(library: BusLibrary, properties: @escaping @Sendable () -> [String: BusValue]) {
    self.library = library
    self.properties = properties
  }

  /// Returns 0 for a call that sd-bus is to refuse.
  func answer(_ call: BusLibrary.Message) -> Int32 {
    var reply: BusLibrary.Message?
    guard library.isCall(call, BusInterface.properties, "GetAll") > 0, library.newReply(call, &reply) >= 0,
      let reply
    else { return 0 }
    defer { _ = library.release(reply) }
    guard (try? library.write(.properties(properties()), to: reply)) != nil else { return 0 }
    return library.send(nil, reply, nil) >= 0 ? 1 : 0
  }
}
