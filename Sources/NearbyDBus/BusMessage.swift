/// One interface of one object of a service: all that a call names but its method.
package struct BusInterface: Sendable {
  /// The bus itself.
  package static let daemon: BusInterface = BusInterface("org.freedesktop.DBus", at: "/org/freedesktop/DBus")
  /// The name of the interface by which any object's properties are read.
  package static let properties: String = "org.freedesktop.DBus.Properties"

  package let name: String
  package let path: String
  package let service: String

  /// By default the service is named as its interface is.
  package init(_ name: String, at path: String, of service: String? = nil) {
    self.name = name
    self.path = path
    self.service = service ?? name
  }
}

/// A reply or a signal. What a reply lacks is empty.
package struct BusMessage: Sendable {
  /// The unique name of the connection that sent it, which the bus vouches for.
  package let sender: String
  package let path: String
  package let interface: String
  package let member: String
  package let values: [BusValue]
}

/// A service's, or the bus's, refusal of a call.
package struct BusError: Error, CustomStringConvertible {
  /// Such as `org.freedesktop.DBus.Error.ServiceUnknown`.
  package let name: String
  package let description: String
}
