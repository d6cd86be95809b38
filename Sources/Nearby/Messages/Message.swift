public import FoundationEssentials

/// A whole message from a member of a session.
public struct Message: Sendable {
  /// How a message travels.
  public struct Delivery: Hashable, Sendable {
    let isReliable: Bool

    /// It arrives once, after the sender's earlier reliable messages, unless the link ends first.
    /// Sending suspends while the receiver is behind. At most 16 MiB.
    public static let reliable: Delivery = Delivery(isReliable: true)

    /// It is sent at once as one sealed datagram, and arrives at most once, in any order. At most 1,100
    /// bytes. Both sessions need ``SessionOptions/allowsUnreliableMessages``.
    public static let unreliable: Delivery = Delivery(isReliable: false)

    /// The most bytes that one message may hold.
    public var maximumSize: Int { isReliable ? Limits.messageSize : Limits.unreliableMessageSize }
  }

  /// The member that sent it.
  public let peer: Peer
  /// How it travelled.
  public let delivery: Delivery
  let body: MessageBody

  /// The contents. Those of a value are its JSON.
  public var bytes: [UInt8] { body.bytes }

  /// The contents, as `Data`.
  public var data: Data { Data(bytes) }

  /// The name of the value's type. Empty for plain bytes.
  public var type: String { body.type }

  /// The value that the message holds, or nil if it holds another type.
  ///
  /// - Parameters:
  ///   - valueType: The type to decode.
  ///   - name: The name under which it was sent. The default is the type's own, without its module.
  /// - Throws: ``NearbyError`` with the code `undecodable` when the name matches but the contents do not.
  public func value<Value: Decodable>(as valueType: Value.Type, named name: String? = nil) throws -> Value? {
    guard type == name ?? String(describing: valueType) else { return nil }
    do {
      return try JSONDecoder().decode(valueType, from: data)
    } catch {
      throw NearbyError(.undecodable, "the message from \(peer.name) is not a valid \(type)", cause: error)
    }
  }
}

extension Message {
  /// Makes up a reliable message for a test or a preview.
  public init(from peer: Peer, bytes: [UInt8], type: String = "") {
    self.init(peer: peer, delivery: .reliable, body: MessageBody(bytes: bytes, type: type))
  }
}

extension MessageBody {
  init<Value: Encodable>(_ value: Value, named name: String?) throws {
    let type = name ?? String(describing: Value.self)
    do {
      self.init(bytes: Array(try JSONEncoder().encode(value)), type: type)
    } catch {
      throw NearbyError(.invalidArgument, "this \(type) cannot be written as JSON", cause: error)
    }
  }
}
