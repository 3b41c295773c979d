package labcheck;

import java.util.Locale;
import java.util.TimeZone;

/** What a student's `new` makes in place of the JDK's classes whose constructors read the clock. */
public final class Dates {
    private Dates() {}

    @SuppressWarnings("deprecation")
    public static final class Date extends java.util.Date {
        private static final long serialVersionUID = 1;

        public Date() { super(Hooks.currentTimeMillis()); }
        public Date(long milliseconds) { super(milliseconds); }
        public Date(String text) { super(text); }
        public Date(int year, int month, int day) { super(year, month, day); }
        public Date(int year, int month, int day, int hour, int minute) { super(year, month, day, hour, minute); }
        public Date(int year, int month, int day, int hour, int minute, int second) {
            super(year, month, day, hour, minute, second);
        }
    }

    public static final class Gregorian extends java.util.GregorianCalendar {
        private static final long serialVersionUID = 1;

        public Gregorian() { Hooks.atNow(this); }
        public Gregorian(TimeZone zone) { super(zone); Hooks.atNow(this); }
        public Gregorian(Locale locale) { super(locale); Hooks.atNow(this); }
        public Gregorian(TimeZone zone, Locale locale) { super(zone, locale); Hooks.atNow(this); }
        public Gregorian(int year, int month, int day) { super(year, month, day); }
        public Gregorian(int year, int month, int day, int hour, int minute) { super(year, month, day, hour, minute); }
        public Gregorian(int year, int month, int day, int hour, int minute, int second) {
            super(year, month, day, hour, minute, second);
        }

        @Override public String toString() {
            return super.toString().replace(getClass().getName(), "java.util.GregorianCalendar");
        }
    }
}
