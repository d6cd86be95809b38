import FoundationEssentials
import NearbyHTTPServer
import NearbySystem

/// A JSON message of LocalSend's protocol v2. Unknown keys are skipped, and absent values left out.
protocol JSONMessage: Codable, Sendable {}

extension JSONMessage {
  /// - Throws: `MalformedData`, whose text never quotes the peer.
  init(json bytes: [UInt8]) throws {
    do {
      self = try JSONDecoder().decode(Self.self, from: Data(bytes))
    } catch DecodingError.keyNotFound(let key, _) {
      throw MalformedData("the key \(key.stringValue) is missing")
    } catch {
      throw MalformedData("it is not the expected JSON")
    }
  }

  var json: [UInt8] {
    let encoder = JSONEncoder()
    encoder.outputFormatting = [.sortedKeys, .withoutEscapingSlashes]
    // Only floating-point values can fail to encode, and no message has any.
    return Array((try? encoder.encode(self)) ?? Data())
  }
}

/// The body of a refusal.
struct ErrorBody: JSONMessage {
  let message: String
}

extension HTTPResponse {
  init(_ status: UInt16 = 200, json message: some JSONMessage) {
    self.init(status, type: "application/json", message.json)
  }

  init(_ status: UInt16, error: String) { self.init(status, json: ErrorBody(message: error)) }
}
