#include "support/unit.h"

#include "base/charset.h"

TEST(usual_names_give_their_code_page)
{
    static const struct {
        const char *name;
        uint32_t code_page;
    } cases[] = {{"UTF-8", 65001},       {"utf-16be", 1201}, {"1251", 1251},        {"cp850", 850},
                 {"Windows-1250", 1250}, {"Shift_JIS", 932}, {"ISO-8859-15", 28605}};
    uint32_t code_page;

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_true(charset_parse(text_from(cases[i].name), &code_page));
        assert_int_equal(code_page, cases[i].code_page);
    }
    assert_false(charset_parse(TEXT_OF("klingon"), &code_page));
    assert_false(charset_parse(TEXT_OF("cp0"), &code_page));
    assert_false(charset_parse(TEXT_OF("4294968548"), &code_page));
}

TEST(words_from_a_header_tell_its_code_page)
{
    /* Verfügbare MB, Mémoire, Größe */
    assert_int_equal(charset_guess(TEXT_OF("Verf\374gbare MB, M\351moire, Gr\366\337e")), 1252);
    /* Bieżąca długość */
    assert_int_equal(charset_guess(TEXT_OF("Bie\277\271ca d\263ugo\234\346")), 1250);
    /* Память, Доступно МБ */
    assert_int_equal(charset_guess(TEXT_OF(
                         "\317\340\354\377\362\374, \304\356\361\362\363\357\355\356 \314\301")),
                     1251);
    /* 東京 (標準時) ローカル エリア接続 */
    assert_int_equal(
        charset_guess(TEXT_OF("\223\214\213\236 (\225W\217\200\216\236) \203\215\201[\203J\203\213 "
                              "\203G\203\212\203A\220\332\221\261")),
        932);
    /* 中国标准时间 以太网 */
    assert_int_equal(
        charset_guess(
            TEXT_OF("\326\320\271\372\261\352\327\274\312\261\274\344 \322\324\314\253\315\370")),
        936);
    /* 대한민국 표준시 */
    assert_int_equal(
        charset_guess(TEXT_OF("\264\353\307\321\271\316\261\271 \307\245\301\330\275\303")), 949);
    /* 台北標準時間 區域連線 */
    assert_int_equal(charset_guess(TEXT_OF(
                         "\245x\245_\274\320\267\307\256\311\266\241 \260\317\260\354\263s\275u")),
                     950);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(usual_names_give_their_code_page),
        cmocka_unit_test(words_from_a_header_tell_its_code_page),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
