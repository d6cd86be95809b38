import NearbySystem

/// The functions of sd-bus, loaded when first needed. Those that return `Int32` give a negative `errno` on failure.
struct BusLibrary: Sendable {
  typealias Bus = OpaquePointer
  typealias Message = OpaquePointer
  typealias Text = UnsafePointer<CChar>
  typealias Out<Value> = UnsafeMutablePointer<Value>
  typealias Open = @convention(c) @Sendable (Out<Bus?>) -> Int32
  typealias Field = @convention(c) @Sendable (Message) -> Text?
  /// Takes a call, the context that it was given, and a place for an error.
  typealias Handler = @convention(c) (Message, UnsafeMutableRawPointer, OpaquePointer?) -> Int32

  static let shared: Result<BusLibrary, DynamicLibrary.Failure> = Result(catching: BusLibrary.init)

  let openUser: Open
  let openSystem: Open
  let closeAndRelease: @convention(c) @Sendable (Bus) -> Bus?
  let descriptor: @convention(c) @Sendable (Bus) -> Int32
  let process: @convention(c) @Sendable (Bus, Out<Message?>) -> Int32
  let send: @convention(c) @Sendable (Bus?, Message, Out<UInt64>?) -> Int32
  let addObject:
    @convention(c) @Sendable (Bus, OpaquePointer?, Text, Handler, UnsafeMutableRawPointer) -> Int32

  let newCall: @convention(c) @Sendable (Bus, Out<Message?>, Text, Text, Text, Text) -> Int32
  let newReply: @convention(c) @Sendable (Message, Out<Message?>) -> Int32
  let release: @convention(c) @Sendable (Message) -> Message?
  let append: @convention(c) @Sendable (Message, CChar, UnsafeRawPointer) -> Int32
  let openContainer: @convention(c) @Sendable (Message, CChar, Text) -> Int32
  let closeContainer: @convention(c) @Sendable (Message) -> Int32

  let kind: @convention(c) @Sendable (Message, Out<UInt8>) -> Int32
  let isCall: @convention(c) @Sendable (Message, Text, Text) -> Int32
  let replyCookie: @convention(c) @Sendable (Message, Out<UInt64>) -> Int32
  /// Points to the error's name and its message, or is nil for a message that is no error.
  let error: @convention(c) @Sendable (Message) -> UnsafePointer<Text?>?
  let sender: Field
  let path: Field
  let interface: Field
  let member: Field
  let peek: @convention(c) @Sendable (Message, Out<CChar>, Out<Text?>) -> Int32
  let read: @convention(c) @Sendable (Message, CChar, UnsafeMutableRawPointer) -> Int32
  let enterContainer: @convention(c) @Sendable (Message, CChar, Text) -> Int32
  let exitContainer: @convention(c) @Sendable (Message) -> Int32

  private init() throws(DynamicLibrary.Failure) {
    let library = try DynamicLibrary("libsystemd.so.0")
    openUser = try library.function("sd_bus_open_user")
    openSystem = try library.function("sd_bus_open_system")
    closeAndRelease = try library.function("sd_bus_close_unref")
    descriptor = try library.function("sd_bus_get_fd")
    process = try library.function("sd_bus_process")
    send = try library.function("sd_bus_send")
    addObject = try library.function("sd_bus_add_object")
    newCall = try library.function("sd_bus_message_new_method_call")
    newReply = try library.function("sd_bus_message_new_method_return")
    release = try library.function("sd_bus_message_unref")
    append = try library.function("sd_bus_message_append_basic")
    openContainer = try library.function("sd_bus_message_open_container")
    closeContainer = try library.function("sd_bus_message_close_container")
    kind = try library.function("sd_bus_message_get_type")
    isCall = try library.function("sd_bus_message_is_method_call")
    replyCookie = try library.function("sd_bus_message_get_reply_cookie")
    error = try library.function("sd_bus_message_get_error")
    sender = try library.function("sd_bus_message_get_sender")
    path = try library.function("sd_bus_message_get_path")
    interface = try library.function("sd_bus_message_get_interface")
    member = try library.function("sd_bus_message_get_member")
    peek = try library.function("sd_bus_message_peek_type")
    read = try library.function("sd_bus_message_read_basic")
    enterContainer = try library.function("sd_bus_message_enter_container")
    exitContainer = try library.function("sd_bus_message_exit_container")
  }

  @discardableResult
  func checked(_ result: Int32) throws(SystemError) -> Int32 {
    guard result >= 0 else { throw SystemError("sd-bus", SystemError.Code(rawValue: -result)) }
    return result
  }
}
