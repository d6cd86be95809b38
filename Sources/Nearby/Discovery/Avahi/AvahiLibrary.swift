import CAvahi
import NearbySystem

/// The calls of libavahi-client that discovery makes, under their C names less `avahi_`.
///
/// The library is loaded on first use. With D-Bus and its dependencies that takes milliseconds, which
/// a program that only dials addresses should not pay, and a machine without Avahi need not have it.
struct AvahiLibrary: Sendable {
  typealias Object = OpaquePointer
  typealias Text = UnsafePointer<CChar>
  typealias Context = UnsafeMutableRawPointer

  /// Nil when the library is not installed.
  static let shared: AvahiLibrary? = try? AvahiLibrary(DynamicLibrary("libavahi-client.so.3"))

  let strerror: @convention(c) (Int32) -> Text

  let simplePollNew: @convention(c) () -> Object?
  let simplePollGet: @convention(c) (Object) -> UnsafePointer<AvahiPoll>
  let simplePollPrepare: @convention(c) (Object, _ timeout: Int32) -> Int32
  let simplePollRun: @convention(c) (Object) -> Int32
  let simplePollDispatch: @convention(c) (Object) -> Int32
  let simplePollWakeup: @convention(c) (Object) -> Void
  let simplePollFree: @convention(c) (Object) -> Void

  let clientNew:
    @convention(c) (
      UnsafePointer<AvahiPoll>, AvahiClientFlags, AvahiClientCallback?, Context?, UnsafeMutablePointer<Int32>
    ) -> Object?
  let clientGetState: @convention(c) (Object) -> AvahiClientState
  let clientGetHostNameFQDN: @convention(c) (Object) -> Text?
  let clientErrno: @convention(c) (Object) -> Int32
  let clientFree: @convention(c) (Object) -> Void

  let entryGroupNew: @convention(c) (Object, AvahiEntryGroupCallback?, Context?) -> Object?
  let entryGroupAddRecord:
    @convention(c) (
      Object, AvahiIfIndex, AvahiProtocol, AvahiPublishFlags, _ name: Text, _ class: UInt16, _ type: UInt16,
      _ ttl: UInt32, _ data: UnsafeRawPointer, _ size: Int
    ) -> Int32
  let entryGroupCommit: @convention(c) (Object) -> Int32
  let entryGroupFree: @convention(c) (Object) -> Int32

  let recordBrowserNew:
    @convention(c) (
      Object, AvahiIfIndex, AvahiProtocol, _ name: Text, _ class: UInt16, _ type: UInt16, AvahiLookupFlags,
      AvahiRecordBrowserCallback?, Context?
    ) -> Object?
  let recordBrowserFree: @convention(c) (Object) -> Int32

  private init(_ library: DynamicLibrary) throws {
    strerror = try library.function("avahi_strerror")
    simplePollNew = try library.function("avahi_simple_poll_new")
    simplePollGet = try library.function("avahi_simple_poll_get")
    simplePollPrepare = try library.function("avahi_simple_poll_prepare")
    simplePollRun = try library.function("avahi_simple_poll_run")
    simplePollDispatch = try library.function("avahi_simple_poll_dispatch")
    simplePollWakeup = try library.function("avahi_simple_poll_wakeup")
    simplePollFree = try library.function("avahi_simple_poll_free")
    clientNew = try library.function("avahi_client_new")
    clientGetState = try library.function("avahi_client_get_state")
    clientGetHostNameFQDN = try library.function("avahi_client_get_host_name_fqdn")
    clientErrno = try library.function("avahi_client_errno")
    clientFree = try library.function("avahi_client_free")
    entryGroupNew = try library.function("avahi_entry_group_new")
    entryGroupAddRecord = try library.function("avahi_entry_group_add_record")
    entryGroupCommit = try library.function("avahi_entry_group_commit")
    entryGroupFree = try library.function("avahi_entry_group_free")
    recordBrowserNew = try library.function("avahi_record_browser_new")
    recordBrowserFree = try library.function("avahi_record_browser_free")
  }

  /// The error for one of Avahi's negative codes.
  func failure(to action: String, _ code: some BinaryInteger) -> NearbyError {
    NearbyError(.systemFailure, "cannot \(action) avahi-daemon: \(String(cString: strerror(Int32(code))))")
  }
}
