// libhwcount for C++11: a scope guard for regions, and a set that owns its counters. See
// hwcount(3).
#ifndef HWCOUNT_HPP
#define HWCOUNT_HPP

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <string>
#include <system_error>
#include <vector>

#include <hwcount.h>

namespace hwcount
{

// Marks a region for `hwcount --regions`, from its construction to the end of its scope.
class region
{
  public:
    // The name is copied, so it may be a temporary.
    explicit region(const char *name) noexcept
    {
        if (name) {
            std::size_t length = std::min(std::strlen(name), sizeof(name_) - 1);

            std::memcpy(name_, name, length);
            name_[length] = '\0';
        }
        status_ = hwcount_region_begin(name);
    }
    explicit region(const std::string &name) noexcept : region(name.c_str())
    {
    }

    ~region()
    {
        if (status_ == 0)
            hwcount_region_end(name_);
    }

    region(const region &) = delete;
    region &operator=(const region &) = delete;

    // Returns what hwcount_region_begin() did: 0, or a negative errno.
    int status() const noexcept
    {
        return status_;
    }

  private:
    int status_;
    char name_[HWCOUNT_REGION_NAME_MAX + 1];
};

// Owns a hwcount_set. A call that fails throws std::system_error or, without exceptions, aborts.
class set
{
  public:
    using values = std::vector<std::int64_t>;

    explicit set(const std::string &events, unsigned flags = 0)
    {
        hwcount_error error;
        hwcount_set *opened = nullptr;

        check(hwcount_open(&opened, events.c_str(), flags, &error), error.message);
        handle_.reset(opened);
        values_.resize(size());
    }

    // Returns the number of values, which is 0 once the set was moved from.
    std::size_t size() const noexcept
    {
        return get() ? static_cast<std::size_t>(hwcount_size(get())) : 0;
    }

    void start()
    {
        check(hwcount_start(get()), "hwcount_start");
    }

    // Each ends an interval without allocating. The counts hold until the next of these calls.
    const values &read()
    {
        return take(hwcount_read, "hwcount_read");
    }
    const values &stop()
    {
        return take(hwcount_stop, "hwcount_stop");
    }

    // Ends an interval, and adds its counts to `totals`, which grows to size() if it is smaller.
    void accum(values &totals)
    {
        if (totals.size() < size())
            totals.resize(size());
        check(hwcount_accum(get(), totals.data(), totals.size()), "hwcount_accum");
    }

    const hwcount_value &describe(std::size_t index)
    {
        const hwcount_value *value = nullptr;

        check(hwcount_describe(get(), index, &value), "hwcount_describe");
        return *value;
    }

    // Returns the set for the C calls, such as hwcount_on_overflow().
    hwcount_set *get() const noexcept
    {
        return handle_.get();
    }

  private:
    struct closer {
        void operator()(hwcount_set *pointer) const noexcept
        {
            hwcount_close(pointer);
        }
    };

    static void check(int rc, const char *what)
    {
        if (rc >= 0)
            return;
#if defined(__cpp_exceptions) || defined(__EXCEPTIONS)
        throw std::system_error(-rc, std::generic_category(), what);
#else
        std::fprintf(stderr, "%s: %s\n", what, std::strerror(-rc));
        std::abort();
#endif
    }

    const values &take(int (*call)(hwcount_set *, std::int64_t *, std::size_t), const char *what)
    {
        check(call(get(), values_.data(), values_.size()), what);
        return values_;
    }

    std::unique_ptr<hwcount_set, closer> handle_;
    values values_;
};

} // namespace hwcount

#endif
